package store_test

import (
	"errors"
	"flag"
	"fmt"
	"iter"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// The cost tests check that a small job stays cheap beside much other data. They
// count allocations and reads, which a busy machine does not change.

var costScale = flag.Int("costscale", 1, "multiply the sizes of the cost tests' worlds by this")

// unsynced keeps the timer from writing in the background while a test measures.
var unsynced = store.Options{SyncInterval: time.Hour}

// wantCheap calls step that many times, and limits the average that a call allocates.
func wantCheap(t *testing.T, what string, steps int, mostBytes uint64, step func(i int)) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	for i := range steps {
		step(i)
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	each := (after.TotalAlloc - before.TotalAlloc) / uint64(steps)
	t.Logf("%s: %d steps, each %d bytes and %v", what, steps, each, elapsed/time.Duration(steps))
	if each > mostBytes {
		t.Errorf("%s: each step allocated %d bytes, want at most %d", what, each, mostBytes)
	}
}

func TestSmallWritesAreCheapBesideManyComponents(t *testing.T) {
	count := 20_000 * *costScale
	layouts := map[string]int{"spread out": 20_000, "in one layer": chunk.Size * chunk.Size, "on one cell": 1}
	for layout, owners := range layouts {
		t.Run(layout, func(t *testing.T) {
			ownerOf := func(i int) voxel.Pos { return chunk.Index(i % owners).Local() }
			w := newWorld(t, &unsynced)
			update(t, w, func(tx *store.Tx) {
				check(t, tx.Fill(chunk.Bounds(), chest))
				for i := range count {
					check(t, tx.SetComponent(ownerOf(i), fmt.Sprint(i), i))
				}
			})
			check(t, w.Checkpoint())

			const steps, mostBytes = 200, 32 << 10
			corner := func(i int) voxel.Pos { return chunk.Index(chunk.Volume - 1 - i).Local() }
			cell := func(i int) voxel.Box { return voxel.Span(corner(i), corner(i)) }
			writes := map[string]func(*store.Tx, int) error{
				"SetComponent":    func(tx *store.Tx, i int) error { return tx.SetComponent(ownerOf(i), "new", i) },
				"DeleteComponent": func(tx *store.Tx, i int) error { return tx.DeleteComponent(ownerOf(i), fmt.Sprint(i)) },
				"Poke":            func(tx *store.Tx, i int) error { return tx.Poke(ownerOf(i), dirt) },
				"Fill":            func(tx *store.Tx, i int) error { return tx.Fill(voxel.Span(ownerOf(i), ownerOf(i)), dirt) },
				"WriteBox":        func(tx *store.Tx, i int) error { return tx.WriteBox(cell(i), []voxel.Cell{dirt}) },
			}
			for name, write := range writes {
				// Replacing a block must also delete each of its components.
				most := uint64(mostBytes + 256*count/max(owners, steps))
				wantErr(t, w.Update(func(tx *store.Tx) error {
					wantCheap(t, name+" in a Savepoint", steps, most, func(i int) {
						check(t, tx.Savepoint(func() error { return write(tx, i) }))
					})
					return errRollback
				}), errRollback)
			}
			wantCheap(t, "SetComponent in an Update", steps, mostBytes, func(i int) {
				update(t, w, func(tx *store.Tx) { check(t, tx.SetComponent(ownerOf(i), fmt.Sprint(i), -1)) })
			})
			update(t, w, func(tx *store.Tx) {
				wantCheap(t, "deleting all", count, 1<<10, func(i int) { check(t, tx.DeleteComponent(ownerOf(i), fmt.Sprint(i))) })
				equal(t, "components left", len(collect(t, tx.Components(chunk.Bounds()))), 0)
			})
		})
	}
}

func TestRegisteringABlockIsCheapBesideManyTypes(t *testing.T) {
	const types, steps, mostBytes = 65_000, 100, 32 << 10
	w := newWorld(t, &unsynced)
	update(t, w, func(tx *store.Tx) {
		for i := range types {
			register(t, tx, fmt.Sprint("old", i))
		}
	})
	check(t, w.Checkpoint())
	var tables []*schema.BlockTable
	wantCheap(t, "RegisterBlock and BlockTable", steps, mostBytes, func(i int) {
		update(t, w, func(tx *store.Tx) {
			register(t, tx, fmt.Sprint("new", i))
			table, err := tx.BlockTable()
			check(t, err)
			tables = append(tables, table)
		})
	})
	for i, table := range tables {
		_, hasNext := table.Lookup(fmt.Sprint("new", i+1))
		equal(t, "types", table.Len(), types+i+1)
		equal(t, "has a later name", hasNext, false)
	}
	wantCheap(t, "RegisterBlock under a View", steps, mostBytes, func(i int) {
		view(t, w, func(tx *store.Tx) {
			update(t, w, func(tx *store.Tx) { register(t, tx, fmt.Sprint("viewed", i)) })
			table, err := tx.BlockTable()
			check(t, err)
			equal(t, "types in the View", table.Len(), types+steps+i)
		})
	})
}

// A queue is a list of items in a world, of which the first can be found and deleted.
type queue struct {
	push func(tx *store.Tx, i int) error
	// pop deletes the first item, and returns its number.
	pop func(t *testing.T, tx *store.Tx) int
}

func firstOf[T any](t *testing.T, seq iter.Seq2[T, error]) (first T) {
	t.Helper()
	for v, err := range seq {
		check(t, err)
		return v
	}
	t.Fatal("the list is empty")
	return first
}

func jobKey(i int) string { return fmt.Sprintf("job/%08d", i) }

var queues = map[string]queue{
	"records": {
		func(tx *store.Tx, i int) error { return tx.SetRecord(jobKey(i), i) },
		func(t *testing.T, tx *store.Tx) (i int) {
			r := firstOf(t, tx.Records("job/"))
			check(t, errors.Join(r.Value.Decode(&i), tx.DeleteRecord(r.Key)))
			return i
		},
	},
	// Each is in a column of its own, so the keys between them are outside the box.
	"chunks": {
		func(tx *store.Tx, i int) error { return tx.SetChunk(chunk.Pos{X: i}, new(chunk.Chunk)) },
		func(t *testing.T, tx *store.Tx) int {
			p := firstOf(t, tx.Chunks(box(0, 0, 0, 1<<30, 1, 1)))
			check(t, tx.DeleteChunk(p))
			return p.X
		},
	},
}

func TestListingDoesNotPayForWhatWasDeleted(t *testing.T) {
	const mostBytes = 48 << 10
	count := 1000 * *costScale
	for name, q := range queues {
		t.Run(name, func(t *testing.T) {
			w, head, tail := newWorld(t, &unsynced), 0, 0
			push := func(tx *store.Tx, n int) {
				for range n {
					check(t, q.push(tx, tail))
					tail++
				}
			}
			pop := func(tx *store.Tx) {
				equal(t, "first", q.pop(t, tx), head)
				head++
			}
			popInOneUpdate := func(what string, tx *store.Tx) {
				wantCheap(t, what, count, mostBytes, func(int) {
					check(t, tx.Savepoint(func() error { pop(tx); return nil }))
					wantErr(t, tx.Savepoint(func() error { q.pop(t, tx); return errRollback }), errRollback)
				})
			}
			popInUpdates := func(what string, steps int) {
				wantCheap(t, what, steps, mostBytes, func(int) { update(t, w, pop) })
			}

			update(t, w, func(tx *store.Tx) {
				push(tx, 6*count)
				popInOneUpdate("in the Update that made them", tx)
			})
			popInUpdates("not yet stored", count)
			check(t, w.Checkpoint())
			update(t, w, func(tx *store.Tx) { popInOneUpdate("stored, in one Update", tx) })
			_, release := holdView(w)
			popInUpdates("stored, under an old View", count)
			release()
			update(t, w, func(tx *store.Tx) { push(tx, 4*count) }) // so that the tombstones are kept
			w = reopen(t, w, &unsynced)
			popInUpdates("after a reopen", count)
		})
	}
}

func TestSurfaceDescendsOnceForAllColumns(t *testing.T) {
	const columns, mostBytes = chunk.Size * chunk.Size, 8 << 10
	height := 1000 * *costScale * chunk.Size
	for name, pillar := range map[string]voxel.Cell{"air": voxel.Empty, "a pillar": stone} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &unsynced)
			roof := box(0, height, 0, chunk.Size, height+1, chunk.Size)
			update(t, w, func(tx *store.Tx) {
				shaft := new(chunk.Chunk)
				check(t, shaft.Fill(box(0, 0, 0, 1, chunk.Size, 1), pillar))
				for y := range height / chunk.Size {
					check(t, tx.SetChunk(chunk.Pos{Y: y}, shaft))
				}
				check(t, errors.Join(tx.Fill(box(0, 0, 0, chunk.Size, 1, chunk.Size), stone), tx.Fill(roof, stone)))
			})
			check(t, w.Checkpoint())
			descend := func(what string, tx *store.Tx, before, after func(x, z int)) {
				wantCheap(t, what, columns-1, mostBytes*uint64(*costScale), func(i int) {
					x, z := (i+1)%chunk.Size, (i+1)/chunk.Size
					before(x, z)
					wantSurface(t, tx, x, z, heightmap.Surface{ID: stone.ID()})
					after(x, z)
				})
			}
			nothing := func(_, _ int) {}
			wantErr(t, w.Update(func(tx *store.Tx) error {
				descend("digging and planting", tx,
					func(x, z int) { check(t, tx.Poke(voxel.At(x, height, z), voxel.Empty)) },
					func(x, z int) { check(t, tx.Poke(voxel.At(x, 1, z), dirt)) })
				return errRollback
			}), errRollback)
			update(t, w, func(tx *store.Tx) {
				check(t, tx.Fill(roof, voxel.Empty))
				descend("in an Update", tx, nothing, nothing)
			})
			wantCheap(t, "in a View each", columns-1, mostBytes*uint64(*costScale), func(i int) {
				view(t, w, func(tx *store.Tx) {
					wantSurface(t, tx, (i+1)%chunk.Size, (i+1)/chunk.Size, heightmap.Surface{ID: stone.ID()})
				})
			})
		})
	}
}

func setRecords(t *testing.T, w *store.World, count int, key func(int) string) {
	for first := 0; first < count; first += 1000 {
		update(t, w, func(tx *store.Tx) {
			for i := first; i < min(first+1000, count); i++ {
				check(t, tx.SetRecord(key(i), i))
			}
		})
	}
}

func TestSettingARecordIsCheapAmongMany(t *testing.T) {
	// The index is many times the size of its cache, as in a far larger world.
	o := store.Options{SyncInterval: time.Hour, CacheBytes: 16 << 20}
	count := 100_000 * *costScale
	w := newWorld(t, &o)
	setRecords(t, w, count, jobKey)
	w = reopen(t, w, &o)
	update(t, w, func(tx *store.Tx) {
		wantCheap(t, "SetRecord", 5000, 10<<10, func(i int) { check(t, tx.SetRecord(jobKey(i*7919%count), -1)) })
	})
}

func TestLongKeysStayWithinTheCache(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 15 MB of keys")
	}
	o := store.Options{SyncInterval: time.Second, CacheBytes: int64(*costScale) * 4 << 20, FeedBytes: 256 << 10}
	count, padding := 15_000**costScale, strings.Repeat("k", 1000)
	keys := map[string]func(int) string{
		"a common prefix": func(i int) string { return padding + jobKey(i) },
		"a common suffix": func(i int) string { return jobKey(i) + padding },
	}
	for name, key := range keys {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &o)
			empty := heapInUse()
			wantBounded := func(when string) {
				check(t, w.Checkpoint())
				grown := heapInUse() - empty
				if t.Logf("%s: the heap has grown by %d KiB", when, grown>>10); grown > o.CacheBytes*5/4+3<<20 {
					t.Errorf("%s: the heap has grown by %d MiB, with a cache of %d", when, grown>>20, o.CacheBytes>>20)
				}
			}
			setRecords(t, w, count, key)
			wantBounded("after writing")
			view(t, w, func(tx *store.Tx) {
				for _, err := range tx.Records("") {
					check(t, err)
				}
			})
			wantBounded("after listing")
		})
	}
}

func TestStatsShowTheSpaceThatDeletingFrees(t *testing.T) {
	const records, recordBytes = 8, 1 << 20
	w := newWorld(t, nil)
	change := func(fn func(tx *store.Tx, key string) error) (used int64) {
		for i := range records {
			update(t, w, func(tx *store.Tx) { check(t, fn(tx, jobKey(i))) })
		}
		check(t, w.Checkpoint())
		stats := w.Stats()
		equal(t, "FileBytes", stats.FileBytes, fileSize(t, w.Path()))
		return stats.FileBytes - stats.FreeBytes
	}
	full := change(func(tx *store.Tx, key string) error { return tx.SetRecord(key, noise(recordBytes)) })
	equal(t, "MiB in use when full", full>>20, records)
	equal(t, "MiB in use when empty", change((*store.Tx).DeleteRecord)>>20, 0)

	w = reopen(t, w, &store.Options{ReadOnly: true})
	stats := w.Stats()
	equal(t, "MiB in use when read-only", (stats.FileBytes-stats.FreeBytes)>>20, 0)
	equal(t, "the records' space is free", stats.FreeBytes >= records*recordBytes, true)
	check(t, w.Close())
	equal(t, "FileBytes when closed", w.Stats().FileBytes, 0)
}

func TestABoxSubscriberDoesNotPayForOtherPlayers(t *testing.T) {
	players := 2000 * *costScale
	w, subscriptions := newWorld(t, &unsynced), make([]*store.Subscription, players)
	home := func(i int) voxel.Pos { return voxel.At(i%50*64, 0, i/50*64) }
	for i := range players {
		var err error
		subscriptions[i], err = w.SubscribeBox(cursorOf(t, w), chunk.Of(home(i)).Box())
		check(t, err)
	}
	update(t, w, func(tx *store.Tx) {
		for i := range players {
			// Parsing a record's entry allocates its key, so the test can count that.
			check(t, errors.Join(tx.Poke(home(i), stone), tx.SetRecord(jobKey(i), i)))
		}
	})
	wantCheap(t, "Next", players, 4<<10, func(i int) {
		change, err := subscriptions[i].Next(t.Context())
		check(t, err)
		equal(t, "chunks", len(change.Chunks), 1)
	})
}
