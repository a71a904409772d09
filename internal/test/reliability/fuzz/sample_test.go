package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const ringBytes = 16 << 10

var here = chunk.Pos{X: 1, Y: -1, Z: 2}

// sampleWorld returns an open world with an item of each kind at commit 1, and
// an edit of each sort in its journal. With WAL, one more commit is in its ring, and
// it has dimensions too. Without, it is of format 1.
func sampleWorld(t testing.TB, wal bool) *store.World {
	at, options := here.Origin(), &store.Options{WAL: wal}
	bridge.SetRingBytes(options, ringBytes)
	w := storetest.Open(t, storetest.Make(t, nil, func(tx *store.Tx) error {
		bridge.Put(tx, item.Named(item.Migration, "m"), item.Raw{0})
		if wal {
			if err := addDimensions(tx); err != nil {
				return err
			}
		}
		return errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "stone"}), tx.Poke(at, voxel.Block(1)),
			tx.SetComponent(at, "a", 1), tx.SetChunkComponent(here, "b", []any{"x", 1.5}), tx.SetRecord("r", map[string]int{"k": 1}))
	}), options)
	storetest.Check(t, w.Update(func(tx *store.Tx) error {
		return errors.Join(tx.SetBlockType(schema.BlockType{ID: 1, Name: "rock"}), tx.Poke(at, voxel.Block(2)), tx.SetComponent(at, "c", 2),
			tx.Fill(voxel.Span(at.Add(voxel.At(1, 1, 1)), at.Add(voxel.At(3, 3, 3))), voxel.Block(1)),
			tx.SetChunk(chunk.Pos{}, chunk.New(voxel.Block(1))), tx.DeleteRecord("r"), tx.SetRecord("s", "text"))
	}))
	if wal {
		storetest.Check(t, storetest.Dimension(t, w, "nether", schema.Shape{}).Poke(at, voxel.Block(3)))
	}
	return w
}

// addDimensions makes a nether within a transaction, so that the sample has no more commits.
func addDimensions(tx *store.Tx) error {
	bridge.Put(tx, item.DimensionsKey, new(item.DimensionTable).
		With(item.DimensionEntry{Number: 1, Name: "nether", Shape: schema.Shape{SizeX: 256, MinY: -64, MaxY: 10}, Created: 1}).
		With(item.DimensionEntry{Number: 255, Name: "end", Created: 1}))
	nether, err := tx.In("nether")
	if err != nil {
		return err
	}
	return errors.Join(nether.Poke(here.Origin(), voxel.Block(1)), nether.SetComponent(here.Origin(), "a", 1))
}

func sampleItems(t testing.TB) (items []item.Stored) {
	storetest.Check(t, sampleWorld(t, true).View(func(tx *store.Tx) error {
		for it, err := range bridge.SnapshotOf(tx).ExportChanges(item.All, 0) {
			if storetest.Check(t, err); it.Payload != nil {
				items = append(items, it)
			}
		}
		return nil
	}))
	return items
}

// A sample is the file that a crash of the sample world leaves.
type sample struct {
	file   []byte
	values kv.Batch
	// seals are the values that are not items.
	seals []sealed
}

type sealed struct {
	bucket string
	disk.Part
}

// bothSamples returns the sample without a ring, and the one with.
func bothSamples(t testing.TB) map[bool]sample {
	return map[bool]sample{false: newSample(t, false), true: newSample(t, true)}
}

func newSample(t testing.TB, wal bool) (s sample) {
	s.file = storetest.ReadFile(t, sampleWorld(t, wal).Path())
	f, err := pages.Open(bytes.NewReader(s.file), int64(len(s.file)))
	storetest.Check(t, err)
	s.file = s.file[:f.Meta().Size()]
	_, err = f.Walk(t.Context(), pages.Visitor{Value: func(bucket string, key, value []byte) error {
		s.values.Put(bucket, key, value)
		for p := range disk.Parts(key, value) {
			if item.Kind(p.Kind) > item.History {
				s.seals = append(s.seals, sealed{bucket, p})
			}
		}
		return nil
	}})
	storetest.Check(t, err)
	return s
}

func addSeals(f *testing.F, samples map[bool]sample) {
	for _, wal := range []bool{false, true} {
		for i, v := range samples[wal].seals {
			f.Add(wal, uint8(i), v.Commit, v.Payload)
		}
	}
}

// forge gives one of the seals other content, and makes every checksum fit.
func (s sample) forge(which uint8, commit uint64, payload []byte) (b kv.Batch) {
	v := s.seals[int(which)%len(s.seals)]
	b.Put(v.bucket, v.Key, seal.Value{Kind: v.Kind, Commit: commit, Payload: payload}.Append(nil, v.Key))
	for _, state := range s.seals {
		if v.Kind == index.SealKind && string(state.Key) == "state" {
			const sumBytes = 4
			numbers := bytes.Clone(state.Payload[:len(state.Payload)-sumBytes])
			disk.PutMeta(&b, "state", state.Commit, binary.BigEndian.AppendUint32(numbers, seal.Sum(payload)))
		}
	}
	return b
}
