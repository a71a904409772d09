package damage

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

var shape = schema.Shape{SizeX: 1024, MinY: -320, MaxY: 1024}

// dimensions are those of a world that has any, by number. The last replaces one
// that was dropped, so the file may have remains of both.
var (
	dimensions = []string{"", "nether", "end"}
	otherShape = schema.Shape{SizeX: 256, MinY: -640, MaxY: 64}
)

// A world is an intact file, with the right answers at each of its commits.
type world struct {
	image
	name    string
	crashed bool
	options *store.Options // that it was written with
	earlier []image        // earlier contents of the file, for harms that roll something back

	*plan
	byCommit []answers
	kept     *kept // nil if it has no history
}

func (w *world) latest() answers { return w.byCommit[len(w.byCommit)-1] }

// A plan lists the places at which a world may store something.
type plan struct {
	chunks  []chunk.Pos
	records []string
	places  []repair.Place
	// big says whether it has rough chunks, and values of several segments.
	big bool
	// below is the plan of each dimension besides the main one. It is nil if there are none.
	below *plan
}

func newPlan(big, withDimensions bool) *plan {
	p := &plan{big: big}
	if withDimensions {
		p.below = &plan{big: big, chunks: []chunk.Pos{{Y: -20}, {Y: -1}, {}, {X: 7, Z: -1}}}
		p.places = append(p.places, dimensionTable)
		for _, name := range dimensions[1:] {
			for _, at := range p.below.chunks {
				p.places = append(p.places, repair.Place{Kind: repair.Chunk, Chunk: at, Dimension: name}, repair.Place{Kind: repair.Components, Chunk: at, Dimension: name})
				if at.Y == 0 {
					p.places = append(p.places, repair.Place{Kind: repair.Heights, Chunk: at, Dimension: name})
				}
			}
		}
	}
	columns, height, records := []chunk.Pos{{}, {X: 31, Z: -1}}, 2, 3
	if big {
		columns, height, records = append(columns, chunk.Pos{X: 1}, chunk.Pos{X: 2, Z: 3}, chunk.Pos{X: 8}, chunk.Pos{X: 9, Z: 40}), 12, 90
	}
	for _, column := range columns {
		p.places = append(p.places, repair.Place{Kind: repair.Heights, Chunk: column})
		for y := range height {
			at := chunk.Pos{X: column.X, Y: y - 2, Z: column.Z}
			p.chunks = append(p.chunks, at)
			p.places = append(p.places, repair.Place{Kind: repair.Chunk, Chunk: at}, repair.Place{Kind: repair.Components, Chunk: at})
		}
	}
	for i := range records {
		key := fmt.Sprintf("%03d", i)
		if big {
			key += strings.Repeat("/player", 25) // so that the index and the records have branches
		}
		p.records = append(p.records, key)
		p.places = append(p.places, repair.Place{Kind: repair.Record, Key: key})
	}
	p.places = append(p.places, chunkList, recordList, repair.Place{Kind: repair.BlockTable},
		repair.Place{Kind: repair.StoredIDs}, repair.Place{Kind: repair.Migration, Key: "first"})
	return p
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// noise returns a string that does not compress.
func noise(r *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return string(b)
}

func somewhereIn(r *rand.Rand, p chunk.Pos) voxel.Pos {
	return p.Origin().Add(chunk.Index(r.IntN(chunk.Volume)).Local())
}

func (p *plan) populate(r *rand.Rand, tx *store.Tx) (err error) {
	bridge.Put(tx, item.Named(item.Migration, "first"), item.Raw{0})
	for id, name := range []string{"stone", "dirt", "glass"} {
		err = errors.Join(err, tx.SetBlockType(schema.BlockType{ID: voxel.BlockID(id + 1), Name: name, NotSurface: name == "glass"}))
	}
	for _, key := range p.records[1:] {
		err = errors.Join(err, tx.SetRecord(key, noise(r, 20)))
	}
	return errors.Join(err, p.populateChunks(r, tx))
}

func (p *plan) populateChunks(r *rand.Rand, tx *store.Tx) (err error) {
	for i, at := range p.chunks {
		switch {
		case i%7 == 3:
			continue
		case p.big && i%3 == 0:
			err = errors.Join(err, tx.SetChunk(at, storetest.Rough(r.Uint64())))
		default:
			err = errors.Join(err, tx.Fill(voxel.Span(at.Origin(), somewhereIn(r, at)), voxel.Block(2)))
		}
		if i%2 == 0 {
			err = errors.Join(err, tx.SetComponent(somewhereIn(r, at), "sign", noise(r, 10+r.IntN(len(p.chunks)*8))))
		}
	}
	return err
}

// change makes a few edits of every sort.
func (p *plan) change(r *rand.Rand, tx *store.Tx) (err error) {
	for range 1 + len(p.chunks)/8 {
		tx, at, key := tx, pick(r, p.chunks), pick(r, p.records)
		if in, missing := tx.In(pick(r, dimensions[1:])); missing == nil && r.IntN(3) == 0 {
			tx, at = in, pick(r, p.below.chunks)
		}
		switch r.IntN(10) {
		case 0:
			err = errors.Join(err, tx.DeleteChunk(at))
		case 1:
			err = errors.Join(err, tx.DeleteRecord(key))
		case 2:
			err = errors.Join(err, tx.SetChunk(at, chunk.New(voxel.Block(voxel.BlockID(r.IntN(4))))))
		case 3:
			err = errors.Join(err, tx.SetChunkComponent(at, "biome", noise(r, 8)))
		case 4:
			err = errors.Join(err, tx.SetComponent(somewhereIn(r, at), "chest", noise(r, 30)))
		case 5:
			err = errors.Join(err, tx.SetBlockType(schema.BlockType{ID: 1, Name: fmt.Sprint("rock", r.IntN(100))}))
		case 6:
			err = errors.Join(err, tx.Fill(voxel.Span(somewhereIn(r, at), somewhereIn(r, at)), voxel.Empty))
		default:
			err = errors.Join(err, tx.Poke(somewhereIn(r, at), voxel.Block(voxel.BlockID(1+r.IntN(30)))))
		}
	}
	return errors.Join(err, tx.SetRecord(pick(r, p.records), noise(r, 20)))
}

// makeWorlds returns one world at several stages of its life.
func makeWorlds(t *testing.T, r *rand.Rand, big, withDimensions, withHistory bool, mode workload.Mode) (worlds []*world) {
	p, path, size := newPlan(big, withDimensions), storetest.Path(t, "world.db"), "small"
	if big {
		size = "big"
	}
	if withDimensions {
		size += "-dimensions"
	}
	if withHistory {
		size += "-history"
	}
	options := mode.Options()
	options.Shape, options.CacheBytes, options.SyncInterval = shape, 0, 0
	var (
		w        *store.World
		byCommit []answers
		earlier  []image
		hours    atomic.Int64
	)
	bridge.SetClock(options, func() time.Time { return time.Unix(1e9+3600*hours.Load(), 0) })
	// Purging changes no answer, so its commits share those of the drop.
	committed := func(err error) {
		storetest.Check(t, err)
		for now := observe(t, w, p.places); uint64(len(byCommit)) <= w.Stats().LastCommit; {
			byCommit = append(byCommit, now)
		}
	}
	commit := func(fn func(*rand.Rand, *store.Tx) error) {
		committed(w.Update(func(tx *store.Tx) error {
			return errors.Join(tx.SetActor(fmt.Sprint("player", len(byCommit)%3)), fn(r, tx))
		}))
	}
	// Close would otherwise make the commits that settle the history.
	closeWorld := func() {
		committed(storetest.Maintain(w))
		storetest.Check(t, w.Close())
	}
	var inHistory *kept
	addDimension := func(name string) {
		d, err := w.Dimension(name, &store.DimensionOptions{Shape: otherShape})
		committed(err)
		committed(d.Update(func(tx *store.Tx) error { return p.below.populateChunks(r, tx) }))
	}
	replaceIn := 1 + r.IntN(2) // the last session leaves it in the journal
	keep := func(name, path string, crashed bool) {
		worlds = append(worlds, &world{newImage(storetest.ReadFile(t, path)), size + "-" + string(mode) + "-" + name, crashed, options, earlier, p, byCommit, inHistory})
	}
	const segments = 70 << 10
	for session := range 3 {
		if w != nil {
			closeWorld()
			earlier = append(earlier, newImage(storetest.ReadFile(t, path)))
		}
		if w = storetest.Open(t, path, options); session == 0 {
			byCommit = append(byCommit, observe(t, w, p.places))
			commit(p.populate)
		}
		if hours.Store(int64(session)); withHistory {
			// The last session expires the first.
			committed(w.Update(func(tx *store.Tx) error {
				return history.Enable(tx, &history.Options{MaxAge: 90 * time.Minute, Records: []string{""}})
			}))
		}
		if withDimensions && session == 0 {
			addDimension("nether")
			addDimension("old end")
		} else if withDimensions && session == replaceIn {
			committed(w.DropDimension("old end"))
			addDimension("end")
		}
		for i := range 4 {
			if commit(p.change); big && i == 1 && session > 0 {
				commit(func(r *rand.Rand, tx *store.Tx) error { return tx.SetRecord(p.records[7], noise(r, segments)) })
			}
			if i == 2 {
				committed(storetest.Maintain(w))
				earlier = append(earlier, newImage(storetest.ReadFile(t, path)))
			}
		}
	}
	// An earlier ring of the same generation would only lack the last commits, which no
	// check can tell. So the ring is filled, and then given a few commits of its own.
	if old := earlier[len(earlier)-1].generation(); old != nil {
		for bytes.Equal(newImage(storetest.ReadFile(t, path)).generation(), old) {
			commit(p.change)
		}
		for range 3 {
			commit(p.change)
		}
	}
	inHistory, err := keptIn(w)
	storetest.Check(t, err)
	keep("crashed", path, true)
	startCheckpoint(t, r, w)
	keep("interrupted", path, true)
	copied := storetest.Path(t, "copy.db")
	storetest.Check(t, storetest.Err(w.CopyTo(t.Context(), copied, nil)))
	keep("copied", copied, false)
	closeWorld()
	keep("closed", path, false)
	return worlds
}

// startCheckpoint stores some of what has changed, as the first slice of a checkpoint does.
func startCheckpoint(t *testing.T, r *rand.Rand, w *store.World) {
	items := bridge.Disk(w)
	state, err := items.State()
	storetest.Check(t, err)
	storetest.Check(t, w.View(func(tx *store.Tx) error {
		var changed []item.Stored
		for it, err := range bridge.SnapshotOf(tx).ExportChanges(item.All, state.Checkpoint) {
			storetest.Check(t, err)
			changed = append(changed, it)
		}
		return storetest.Err(items.Write(changed[:1+r.IntN(len(changed))], 1<<20))
	}))
}
