package fuzz

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/backup"
)

const (
	magic = "voxeldb backup\n\x00"
	end   = "\x00end\n"
)

func sampleBackup(f *testing.F, withDimensions bool) []byte {
	var out bytes.Buffer
	storetest.Check(f, storetest.Err(backup.Write(f.Context(), sampleWorld(f, withDimensions), &out, nil)))
	return out.Bytes()
}

func checkBackup(t *testing.T, data []byte) error {
	_, err := backup.Check(t.Context(), []backup.Link{{Name: "input", Reader: bytes.NewReader(data)}}, nil)
	if !slices.ContainsFunc([]error{backup.ErrNotBackup, backup.ErrGap, backup.ErrDiverged}, func(known error) bool { return errors.Is(err, known) }) {
		refused(t, err)
	}
	return err
}

func FuzzBackupBytes(f *testing.F) {
	sound := sampleBackup(f, false)
	f.Add(sound)
	f.Add(sampleBackup(f, true))
	f.Add(sound[:len(sound)/2])
	f.Fuzz(func(t *testing.T, data []byte) { _ = checkBackup(t, data) })
}

func appendBlock(dst []byte, kind byte, body []byte) []byte {
	head := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body)))
	dst = append(binary.BigEndian.AppendUint32(append(dst, head...), seal.Sum(head)), body...)
	return binary.BigEndian.AppendUint32(dst, seal.Sum(body))
}

func forgeBackup(header, first, second []byte, horizon uint64) []byte {
	data := appendBlock(appendBlock(appendBlock([]byte(magic), 'h', header), 'i', first), 'i', second)
	sum := sha256.Sum256(data)
	return append(appendBlock(data, 't', append(binary.BigEndian.AppendUint64(nil, horizon), sum[:]...)), end...)
}

func FuzzBackupBlocks(f *testing.F) {
	const head, sum = 9, 4
	var bodies [][]byte
	for rest := sampleBackup(f, true)[len(magic):]; rest[0] != 't'; {
		size := int(binary.BigEndian.Uint32(rest[1:]))
		bodies, rest = append(bodies, rest[head:head+size]), rest[head+size+sum:]
	}
	for i := 2; i < len(bodies); i++ {
		f.Add(bodies[0], bodies[i-1], bodies[i], uint64(0))
		f.Add(bodies[0], bodies[1], bodies[i], uint64(0)) // after the table of dimensions
	}
	sound := forgeBackup(bodies[0], bodies[1], bodies[2], 0)
	storetest.Check(f, storetest.Err(backup.Check(f.Context(), []backup.Link{{Reader: bytes.NewReader(sound)}}, nil)))
	f.Fuzz(func(t *testing.T, header, first, second []byte, horizon uint64) {
		_ = checkBackup(t, forgeBackup(header, first, second, horizon))
	})
}
