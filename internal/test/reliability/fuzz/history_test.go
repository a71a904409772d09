package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A historySample is a world with every sort of op, both in segments and in its tail.
type historySample struct {
	file []byte
	keys []item.Key // of its history
}

func editInEveryWay(tx *store.Tx) error {
	at := here.Origin()
	return errors.Join(history.Enable(tx, &history.Options{Records: []string{""}}), tx.SetActor("ada"),
		tx.SetBlockType(schema.BlockType{ID: 1, Name: tx.Cursor().String()}), tx.SetChunk(here, chunk.New(voxel.Block(1))),
		tx.SetComponent(at, "a", 1), tx.Poke(at, voxel.Block(2)), tx.SetChunkComponent(here, "b", 2), tx.SetActor("bob"),
		tx.Fill(voxel.Span(at, at.Add(voxel.At(6, 6, 6))), voxel.Block(3)), tx.SetRecord("r", tx.Cursor().Commit),
		tx.Poke(voxel.Pos{}, voxel.Block(1)), tx.DeleteChunk(chunk.Pos{}))
}

func undoBob(tx *store.Tx) error {
	return storetest.Err(history.Undo(tx, history.Filter{Actor: "bob", Box: new(here.Box()), Records: []string{""}}, nil))
}

// newHistorySample also adds each item of the history to the seeds, without its compression.
func newHistorySample(f *testing.F) (s historySample) {
	w := storetest.Open(f, storetest.Make(f, nil, editInEveryWay), nil)
	storetest.Check(f, errors.Join(w.Update(undoBob), storetest.Maintain(w), w.Update(editInEveryWay), w.Update(undoBob)))
	s.file = storetest.ReadFile(f, w.Path())
	storetest.Check(f, w.View(func(tx *store.Tx) error {
		snap := bridge.SnapshotOf(tx)
		for k, err := range snap.Keys(past.Keys) {
			v, readErr := snap.Get(k)
			storetest.Check(f, errors.Join(err, readErr))
			plain, err := v.AppendBinary(nil)
			if header, packed := splitPacked(k, plain); packed != nil {
				plain, err = compress.Unpack(nil, packed, len(s.file))
				plain = append(bytes.Clone(header), plain...)
			}
			storetest.Check(f, err)
			f.Add(uint8(len(s.keys)), plain)
			s.keys = append(s.keys, k)
		}
		return nil
	}))
	return s
}

// splitPacked returns the header of a segment and its compressed rest, or else just data.
func splitPacked(k item.Key, data []byte) (header, rest []byte) {
	if past.Segments.Has(k) {
		const maskBytes = 8
		_, count := binary.Uvarint(data)
		_, last := binary.Uvarint(data[max(0, count):])
		n := min(max(0, count)+max(0, last)+maskBytes, len(data))
		return data[:n:n], data[n:]
	}
	return data, nil
}

// craft returns one of the keys, and the payload that has some input for its content.
func (s historySample) craft(which uint8, plain []byte) (item.Key, []byte) {
	k := s.keys[int(which)%len(s.keys)]
	if header, rest := splitPacked(k, plain); rest != nil {
		plain = compress.PackPlain(header, rest)
	}
	return k, compress.PackPlain([]byte{1}, plain)
}

// The input is the tail, a segment, a run or the state.
func FuzzHistoryItems(f *testing.F) {
	s := newHistorySample(f)
	f.Fuzz(func(t *testing.T, which uint8, plain []byte) {
		k, payload := s.craft(which, plain)
		v, err := past.Decode(k, payload)
		if corrupt(t, err) {
			return
		}
		once := reencode(t, k, v)
		if twice := reencode(t, k, once); !bytes.Equal(bytesOf(t, once), bytesOf(t, twice)) {
			t.Fatal("what was decoded does not round-trip")
		}
	})
}

func bytesOf(t *testing.T, v item.Value) []byte {
	data, err := v.AppendBinary(nil)
	storetest.Check(t, err)
	return data
}

// reencode decodes all of a valid item of the history, and encodes it again.
func reencode(t *testing.T, k item.Key, v item.Value) item.Value {
	data := bytesOf(t, v)
	switch subject, isSegment := past.SubjectOf(k); {
	case isSegment:
		segment, err := past.ParseSegment(data)
		storetest.Check(t, err)
		ops, err := segment.Ops(subject)
		storetest.Check(t, err)
		return past.EncodeSegment(ops)
	case k == past.StateKey:
		state, err := past.DecodeState(data)
		storetest.Check(t, err)
		return state.Encode()
	case k == past.TailKey:
		list := new(tail.List)
		storetest.Check(t, list.UnmarshalBinary(data))
		return list
	}
	run, err := past.DecodeRun(data)
	storetest.Check(t, err)
	return run.Encode()
}

// The input takes the place of one item of a world's history. Whatever is then made of the
// past, the present must be read and written, and the world salvaged.
func FuzzHistoryOfAWorld(f *testing.F) {
	s := newHistorySample(f)
	f.Fuzz(func(t *testing.T, which uint8, plain []byte) {
		k, payload := s.craft(which, plain)
		v, err := item.Decode(k.Kind(), payload)
		if corrupt(t, err) {
			return
		}
		w := storetest.Open(t, save(t, s.file), nil)
		present := storetest.Digest(t, w)
		storetest.Check(t, w.Update(func(tx *store.Tx) error {
			bridge.Put(tx, k, v)
			return nil
		}))
		tryRepair(t, save(t, storetest.ReadFile(t, w.Path())))
		readPast(w)
		_ = storetest.Maintain(w)
		storetest.Equal(t, "digest", storetest.Digest(t, w), present)
		storetest.Check(t, w.Poke(here.Origin(), voxel.Block(9)))
		_ = w.Update(undoBob)
		storetest.Check(t, w.Close())
	})
}

// readPast asks for all that a history has. Any answer will do, but a panic or a hang.
func readPast(w *store.World) {
	_ = w.View(func(tx *store.Tx) error {
		_, _ = history.Actors(tx)
		for _, box := range []*voxel.Box{nil, new(here.Box())} {
			for _, err := range history.Edits(tx, history.Filter{Box: box, Records: []string{""}, Generated: true}) {
				if err != nil {
					break
				}
			}
		}
		info, err := history.Stat(tx)
		_, _ = history.CursorAt(tx, info.OldestTime)
		for commit := range tx.Cursor().Commit {
			at, _ := history.CursorOf(tx, commit)
			_ = history.ViewAt(w, at, func(then *store.Tx) error {
				return errors.Join(storetest.Err(then.Digest(bridge.Lifetime(w), nil)), storetest.Err(then.Surface(here.Origin().X, here.Origin().Z)))
			})
		}
		return err
	})
}
