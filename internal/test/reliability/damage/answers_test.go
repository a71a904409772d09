package damage

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"iter"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

// An answer is what reading a place gave.
type answer struct {
	hash uint64 // 0 if it is absent
	err  error
}

// answers holds the answer for every place that a world has ever used, and for a
// few that it has not.
type answers map[repair.Place]answer

// The lists of all chunks and all records count as places.
var (
	chunkList  = repair.Place{Kind: repair.Index, Key: "chunks"}
	recordList = repair.Place{Kind: repair.Index, Key: "records"}
)

// dimensionTable is the place of the dimensions' names and shapes.
var dimensionTable = repair.Place{Kind: repair.Dimensions}

var hashSeed = maphash.MakeSeed()

func observe(t *testing.T, w *store.World, places []repair.Place) (got answers) {
	t.Helper()
	storetest.Check(t, w.View(func(tx *store.Tx) (err error) {
		got, err = observeIn(tx, places)
		return err
	}))
	return got
}

func observeIn(tx *store.Tx, places []repair.Place) (answers, error) {
	got := make(answers, len(places))
	var buf []byte
	for _, p := range places {
		var a answer
		if buf, a.err = appendContent(buf[:0], tx, p); a.err != nil && !errors.Is(a.err, store.ErrCorrupt) {
			return nil, a.err
		} else if a.err == nil && len(buf) > 0 {
			a.hash = maphash.Bytes(hashSeed, buf)
		}
		got[p] = a
	}
	return got, nil
}

// appendContent appends nothing for what is absent.
func appendContent(b []byte, tx *store.Tx, p repair.Place) ([]byte, error) {
	tx, err := tx.In(p.Dimension)
	if errors.Is(err, store.ErrNoDimension) {
		return b, nil
	} else if err != nil {
		return b, err
	}
	switch p.Kind {
	case repair.Dimensions:
		names, err := tx.Dimensions()
		for _, name := range names {
			in, inErr := tx.In(name)
			if inErr != nil {
				return b, inErr
			}
			if name != "" {
				b = item.AppendShape(append(b, name...), in.Shape())
			}
		}
		return b, err
	case repair.Chunk:
		return appendChunk(b, tx, p.Chunk)
	case repair.Components:
		b, err := appendAll(b, tx.Components(p.Chunk.Box()), func(b []byte, c store.Component) []byte {
			return append(append(appendInts(b, c.Pos.X, c.Pos.Y, c.Pos.Z), c.Name...), c.Value...)
		})
		b, chunkErr := appendAll(b, tx.ChunkComponents(p.Chunk.Box()), func(b []byte, c store.ChunkComponent) []byte {
			return append(append(b, c.Name...), c.Value...)
		})
		return b, cmp.Or(err, chunkErr)
	case repair.Heights:
		for i := 0; i < chunk.Size*chunk.Size; i += 13 { // some in each row, and each column
			at := p.Chunk.Origin().Add(chunk.Index(i).Local())
			s, err := tx.Surface(at.X, at.Z)
			if err != nil {
				return b, err
			}
			if s.ID != voxel.Air {
				b = appendInts(b, i, s.Y, int(s.ID))
			}
		}
		return b, nil
	case repair.Record:
		var value string
		_, err := tx.Record(p.Key, &value)
		return append(b, value...), err
	case repair.BlockTable:
		table, err := tx.BlockTable()
		if err != nil || table.Len() == 0 {
			return b, err
		}
		return table.AppendBinary(b)
	case repair.Index:
		if p == chunkList {
			return appendAll(b, tx.Chunks(tx.Shape().Bounds()), func(b []byte, p chunk.Pos) []byte { return appendInts(b, p.X, p.Y, p.Z) })
		}
		return appendAll(b, tx.Records(""), func(b []byte, r store.Record) []byte { return append(b, r.Key...) })
	}
	v, err := bridge.SnapshotOf(tx).Get(keyOf(p))
	if v == nil {
		return b, err
	}
	return v.AppendBinary(b)
}

func appendChunk(b []byte, tx *store.Tx, p chunk.Pos) ([]byte, error) {
	c, found, err := tx.Chunk(p)
	if has, hasErr := tx.HasChunk(p); hasErr == nil && has != (found || err != nil) {
		return b, errors.New("HasChunk disagrees with Chunk at " + p.String())
	}
	if found {
		for cell, n := range c.Runs() {
			b = binary.BigEndian.AppendUint64(b, uint64(cell)<<32|uint64(n))
		}
	}
	return b, err
}

func appendAll[T any](b []byte, list iter.Seq2[T, error], add func([]byte, T) []byte) ([]byte, error) {
	for v, err := range list {
		if err != nil {
			return b, err
		}
		b = add(b, v)
	}
	return b, nil
}

func appendInts(b []byte, numbers ...int) []byte {
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint32(b, uint32(n))
	}
	return b
}

var itemKinds = map[repair.Kind]item.Kind{
	repair.Chunk: item.Cells, repair.Components: item.Components, repair.Heights: item.Heights, repair.Record: item.Record,
	repair.BlockTable: item.Blocks, repair.StoredIDs: item.StoredIDs, repair.Migration: item.Migration,
}

func keyOf(p repair.Place) item.Key {
	if p == dimensionTable {
		return item.DimensionsKey
	}
	if kind := itemKinds[p.Kind]; kind.Spatial() {
		return item.Dimension(slices.Index(dimensions, p.Dimension)).At(kind, p.Chunk)
	}
	return item.Named(itemKinds[p.Kind], p.Key)
}
