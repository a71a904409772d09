package limits

import (
	"bytes"
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

type node struct{ Next *node }

func nested(depth int) []byte { return append(bytes.Repeat([]byte{0x91}, depth), 0) }

func endlessValues() map[string]any {
	loop, slice, table, self := new(node), []any{nil}, map[string]any{}, new(any)
	loop.Next, slice[0], table["self"], *self = loop, slice, table, self
	var deep, wide any
	for range 100_000 {
		deep = []any{deep}
	}
	for range 64 {
		wide = []any{wide, wide}
	}
	return map[string]any{
		"cyclic struct": loop, "cyclic slice": slice, "cyclic map": table, "cyclic pointer": self,
		"deep slices": deep, "deep raw value": components.Raw(nested(1 << 20)),
		"a tree of 2^64 shared leaves": wide,
	}
}

func TestEndlessValuesAreTooLarge(t *testing.T) {
	capped(t, func() {
		w := storetest.Open(t, storetest.Path(t, "world.db"), nil)
		for name, v := range endlessValues() {
			for method, set := range map[string]func(*store.Tx) error{
				"SetRecord":         func(tx *store.Tx) error { return tx.SetRecord("a", v) },
				"SetComponent":      func(tx *store.Tx) error { return tx.SetComponent(voxel.Pos{}, "a", v) },
				"SetChunkComponent": func(tx *store.Tx) error { return tx.SetChunkComponent(chunk.Pos{}, "a", v) },
			} {
				// The tree is refused only once 16 MiB of it are encoded, which is slow under the race detector.
				if !testing.Short() || name != "a tree of 2^64 shared leaves" {
					wantCheap(t, method+" of "+name, func() error { return w.Update(set) }, store.ErrTooLarge)
				}
			}
		}
		storetest.Equal(t, "commits", w.Stats().LastCommit, 0)
	})
}

// hugeHeaders are msgpack headers that declare 2³² - 1 of something.
var hugeHeaders = map[string][]byte{
	"array": {0xdd, 0xff, 0xff, 0xff, 0xff}, "map": {0xdf, 0xff, 0xff, 0xff, 0xff}, "string": {0xdb, 0xff, 0xff, 0xff, 0xff},
	"binary": {0xc6, 0xff, 0xff, 0xff, 0xff}, "extension": {0xc9, 0xff, 0xff, 0xff, 0xff, 1},
}

func TestRawValuesThatDeclareHugeLengthsAreRefused(t *testing.T) {
	capped(t, func() {
		w := storetest.Open(t, storetest.Path(t, "world.db"), nil)
		for name, raw := range hugeHeaders {
			wantCheap(t, name, func() error {
				set := w.Update(func(tx *store.Tx) error { return tx.SetRecord("a", components.Raw(raw)) })
				if set == nil || components.Raw(raw).Decode(new(any)) == nil || storetest.Err(components.Raw(raw).MarshalJSON()) == nil {
					return errors.New("it was accepted")
				}
				return nil
			}, nil)
		}
	})
}
