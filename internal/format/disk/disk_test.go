package disk_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/memkv"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
)

var check = storetest.Check

func newItems(t *testing.T) (*disk.Items, kv.Store) {
	store := memkv.NewStrict()
	var b kv.Batch
	disk.Format(&b, disk.Header{Version: disk.FirstVersion})
	check(t, store.Apply(b))
	return disk.New(store, 0), store
}

func write(t *testing.T, d *disk.Items, items []item.Stored) {
	t.Helper()
	slices.SortFunc(items, func(a, b item.Stored) int { return a.Key.Compare(b.Key) })
	for len(items) > 0 {
		n, err := d.Write(items, 64<<10)
		check(t, err)
		items = items[n:]
	}
}

func countKeys(t *testing.T, store kv.Store, bucket string) (n int) {
	check(t, store.View(func(r kv.Reader) error {
		return r.Scan(bucket, nil, func(_, _ []byte) bool { n++; return true })
	}))
	return n
}

// Long names make the index several levels deep.
func TestItemsAgreeWithAMap(t *testing.T) {
	d, _ := newItems(t)
	r, want := rand.New(rand.NewPCG(1, 1)), map[item.Key]item.Stored{}
	for commit := uint64(1); commit <= 30; commit++ {
		batch := map[item.Key]item.Stored{}
		for range 300 {
			it := item.Stored{Key: item.Main.At(item.Cells, chunk.Pos{X: r.IntN(30) - 15, Y: r.IntN(20) - 10, Z: r.IntN(9)}), Commit: commit}
			if r.IntN(3) == 0 {
				it.Key = item.Named(item.Record, fmt.Sprint(r.IntN(900), strings.Repeat("x", 900)))
			}
			if r.IntN(4) > 0 {
				it.Payload = fmt.Append(nil, r.Int())
			}
			batch[it.Key] = it
		}
		maps.Copy(want, batch)
		write(t, d, slices.Collect(maps.Values(batch)))

		q := index.Query{Keys: item.All, Since: r.Uint64N(commit)}
		if commit%2 == 0 {
			q.Keys = item.Main.Within(item.Cells, chunk.Pos{X: -r.IntN(15), Y: -3, Z: 1}, chunk.Pos{X: r.IntN(15), Y: 2, Z: r.IntN(8) + 1})
		}
		var selected []item.Stamp
		for _, k := range slices.SortedFunc(maps.Keys(want), item.Key.Compare) {
			if it := want[k]; q.Keys.Has(k) && it.Commit > q.Since {
				selected = append(selected, item.Stamp{Key: k, Commit: it.Commit, Exists: it.Payload != nil})
			}
		}
		got, err := d.List(q, len(want)+1)
		if check(t, err); !slices.Equal(got, selected) {
			t.Fatalf("commit %d: listed %d stamps, want %d", commit, len(got), len(selected))
		}
	}
	for k, it := range want {
		got, err := d.Read(k)
		if check(t, err); got.Commit != it.Commit || !bytes.Equal(got.Payload, it.Payload) {
			t.Fatalf("%v: got %v, want %v", k, got, it)
		}
	}
}

func TestAShrinkingValueLeavesNoSegmentsBehind(t *testing.T) {
	d, store := newItems(t)
	k := item.Named(item.Record, "big")
	for commit, c := range []struct{ size, segments int }{{200_000, 4}, {70_000, 2}, {0, 0}} {
		it := item.Stored{Key: k, Commit: uint64(commit + 1)}
		if c.size > 0 {
			it.Payload = make([]byte, c.size)
		}
		write(t, d, []item.Stored{it})
		if got := countKeys(t, store, schema.BucketRecords); got != c.segments {
			t.Errorf("%d bytes take %d segments, want %d", c.size, got, c.segments)
		}
	}
}

func TestOldTombstonesGoButNoneThatAReaderNeeds(t *testing.T) {
	d, _ := newItems(t)
	var deletions []item.Stored
	for i := range 10_000 {
		deletions = append(deletions, item.Stored{Key: item.Main.At(item.Cells, chunk.Pos{X: i}), Commit: uint64(i + 1)})
	}
	write(t, d, deletions)
	for _, c := range []struct{ limit, horizon uint64 }{{100, 100}, {10_000, 5051}} {
		check(t, d.DropTombstones(c.limit))
		state, err := d.State()
		check(t, err)
		left, err := d.List(index.Query{Keys: item.All}, 20_000)
		if check(t, err); state.Horizon != c.horizon || uint64(len(left)) != 10_000-c.horizon || state.Index.Tombstones != uint64(len(left)) {
			t.Errorf("up to %d: %d are left, and the state is %+v", c.limit, len(left), state)
		}
	}
}
