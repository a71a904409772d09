package contestant

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
)

// An AppendLog is the floor for durability: a batch is one append, of 14 bytes
// an edit, and one fdatasync.
type AppendLog struct {
	file *os.File
	buf  []byte
}

// CreateAppendLog starts an empty log.
func CreateAppendLog(path string) (*AppendLog, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &AppendLog{file: f}, nil
}

// Apply returns once edits are on disk.
func (l *AppendLog) Apply(edits []terrain.Edit) error {
	l.buf = appendEdits(l.buf[:0], edits)
	if _, err := l.file.Write(l.buf); err != nil {
		return err
	}
	return syncData(l.file)
}

// Finish closes the log, and checks that the file holds exactly the edits.
func (l *AppendLog) Finish(edits []terrain.Edit) error {
	if err := l.file.Close(); err != nil {
		return err
	}
	got, err := os.ReadFile(l.file.Name())
	if err == nil && !bytes.Equal(got, appendEdits(nil, edits)) {
		err = errors.New("the log differs from the edits")
	}
	return err
}

func appendEdits(dst []byte, edits []terrain.Edit) []byte {
	for _, e := range edits {
		p := chunk.Of(e.Pos)
		dst = binary.LittleEndian.AppendUint64(dst, uint64(keyOf(p.X, p.Y, p.Z)))
		dst = binary.LittleEndian.AppendUint16(dst, uint16(chunk.IndexOf(e.Pos)))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(e.Cell))
	}
	return dst
}
