package history_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

var seeds = flag.Int("seeds", 4, "how many runs the model test makes")

// A machine does random things to a world. It keeps every state that the world has been
// in, and finds each edit by comparing the world before and after a write.
type machine struct {
	t       *testing.T
	rand    *rand.Rand
	clock   clock
	options store.Options
	w       *store.World

	created map[string]uint64 // the commit that made each dimension
	states  []state
	edits   []edit // oldest first
	chain   []string
	backup  *backup.Info
}

type state struct {
	cursor store.Cursor
	time   time.Time
	text   string
}

type edit struct {
	place
	commit        uint64
	actor         string
	before, after content
	undoes        int // the index of the oldest edit that it reverted, or -1
	// deleted is set if it was generated after a deletion, which that commit made. Edits does not list it.
	deleted uint64
}

var (
	actors      = []string{"ada", "bob", "mallory", ""}
	errRollBack = errors.New("roll back")
)

func TestHistoryAgreesWithAModel(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &machine{t: t, rand: rand.New(rand.NewPCG(uint64(seed), 0)), created: map[string]uint64{"": 0}}
			m.options = store.Options{Shape: modelShape, SyncInterval: time.Hour, WAL: seed%4 == 3, CacheBytes: int64(seed % 2)}
			if seed%3 == 0 {
				m.options.Generator = generate
			}
			m.open(storetest.Path(t, "world.db"))
			o := modelOptions
			o.MaxAge = time.Duration(seed/2%2) * 10 * time.Hour
			check(t, m.w.Update(func(tx *store.Tx) error { return history.Enable(tx, &o) }))
			for range 80 {
				m.step()
				m.remember()
				m.checkPast(m.states[m.rand.IntN(len(m.states))])
				m.checkEdits(m.filter())
			}
			for _, s := range m.states {
				m.checkPast(s)
			}
		})
	}
}

func pick[T any](m *machine, from ...T) T { return from[m.rand.IntN(len(from))] }

func (m *machine) open(path string) {
	m.w = storetest.Open(m.t, path, m.clock.options(m.options))
	for name := range m.created {
		m.dimension(name)
	}
}

func (m *machine) dimension(name string) *store.World {
	return must(m.w.Dimension(name, &store.DimensionOptions{Shape: modelShape, Generator: m.options.Generator}))(m.t)
}

func (m *machine) name() string { return pick(m, slices.Sorted(maps.Keys(m.created))...) }

func (m *machine) remember() {
	view(m.t, m.w, func(tx *store.Tx) { m.states = append(m.states, state{tx.Cursor(), m.clock.now(), describe(m.t, tx)}) })
}

func (m *machine) step() {
	t := m.t
	m.clock.advance(pick(m, 0, time.Second, time.Minute, time.Hour))
	switch n := m.rand.IntN(30); {
	case n < 3:
		maintain(t, m.w)
	case n == 3:
		check(t, bridge.Checkpoint(t.Context(), m.w))
	case n == 4:
		check(t, m.w.Close())
		m.open(m.w.Path())
	case n == 5:
		check(t, errors.Join(m.w.Sync(), bridge.Discard(m.w), m.w.Close())) // a crash
		m.open(m.w.Path())
	case n == 6:
		m.backUp()
	case n == 7 && m.created["nether"] != 0:
		check(t, m.w.DropDimension("nether"))
		delete(m.created, "nether")
	case n <= 8 && m.created["nether"] == 0:
		m.dimension("nether")
		m.created["nether"] = cursorOf(t, m.w).Commit
	case n == 9:
		from, to := pick(m, actors[:3]...), pick(m, "eve", "")
		if to == "" {
			must(history.ForgetActor(t.Context(), m.w, from))(t)
		} else {
			must(history.RenameActor(t.Context(), m.w, from, to))(t)
		}
		for i := range m.edits {
			if m.edits[i].actor == from {
				m.edits[i].actor = to
			}
		}
	default:
		kept := len(m.edits)
		err := m.w.Update(func(tx *store.Tx) error { return m.transact(tx, "") })
		if errors.Is(err, errRollBack) {
			m.edits, err = m.edits[:kept], nil
		}
		check(t, err)
	}
}

// backUp adds a link to the chain, and sometimes goes on with the world that it restores.
func (m *machine) backUp() {
	t, path := m.t, storetest.Path(m.t, "link")
	m.backup, m.chain = new(must(backup.WriteFile(t.Context(), m.w, path, &backup.Options{Since: m.backup}))(t)), append(m.chain, path)
	if m.rand.IntN(2) == 0 {
		check(t, m.w.Close())
		path = storetest.Path(t, "restored.db")
		must(backup.Restore(t.Context(), backup.Files(m.chain...), path, nil))(t)
		m.open(path)
	}
}

// transact makes some writes, which start as an actor's, and may then ask for a rollback.
func (m *machine) transact(tx *store.Tx, actor string) error {
	for range 1 + m.rand.IntN(6) {
		switch name := m.name(); m.rand.IntN(10) {
		case 0, 1, 2:
			actor = pick(m, actors...)
			check(m.t, tx.SetActor(actor))
		case 3:
			kept := len(m.edits)
			if err := tx.Savepoint(func() error { return m.transact(tx, actor) }); err != nil {
				m.edits = m.edits[:kept]
			} else {
				check(m.t, tx.SetActor(actor))
			}
		case 4:
			m.undo(must(tx.In(name))(m.t), m.created[name], actor)
		default:
			m.write(must(tx.In(name))(m.t), m.created[name], actor)
		}
	}
	return pick(m, nil, nil, nil, nil, errRollBack)
}

func (m *machine) pos() voxel.Pos {
	return voxel.At(m.rand.IntN(4)-2, 31+m.rand.IntN(2), m.rand.IntN(2))
}

func (m *machine) cell() voxel.Cell {
	return pick(m, voxel.Empty, stone, dirt, chest).WithMeta(pick[uint8](m, 0, 0, 1)).WithSunlight(pick[uint8](m, 0, 0, 15))
}

func (m *machine) box() voxel.Box {
	return voxel.Span(m.pos(), m.pos().Add(pick(m, voxel.Pos{}, voxel.At(6, -6, 4), voxel.At(-7, 7, 4))))
}

func (m *machine) write(tx *store.Tx, dimension uint64, actor string) {
	t, p, before := m.t, m.pos(), contentsOf(m.t, tx, dimension)
	name, key, value, generates := pick(m, "items", "sign", "mob"), pick(m, "player/a", "player/a\x00", "time"), m.rand.IntN(3), true
	switch m.rand.IntN(17) {
	case 0:
		check(t, tx.Retype(p, m.cell()))
	case 1:
		check(t, tx.Fill(m.box(), m.cell()))
	case 2:
		b := m.box()
		cells := make([]voxel.Cell, b.Volume())
		for i := range cells {
			cells[i] = m.cell()
		}
		check(t, tx.WriteBox(b, cells))
	case 3:
		cells := new(chunk.Chunk)
		check(t, cells.Fill(box(0, 0, 0, 32, pick(m, 0, 1, 4), 2), m.cell()))
		check(t, tx.SetChunk(chunk.Of(p), cells))
		generates = false
	case 4:
		check(t, tx.DeleteChunk(chunk.Of(p)))
	case 5, 6, 7:
		check(t, tx.SetComponent(p, name, value))
	case 8:
		check(t, tx.DeleteComponent(p, name))
	case 9:
		check(t, tx.SetChunkComponent(chunk.Of(p), name, value))
	case 10:
		check(t, tx.SetRecord(key, value))
	case 11:
		check(t, tx.DeleteRecord(key))
	case 12:
		must(tx.RegisterBlock(schema.BlockType{Name: fmt.Sprint("block", m.rand.IntN(20))}))(t)
	default:
		check(t, tx.Poke(p, m.cell()))
	}
	after, commit := contentsOf(t, tx, dimension), tx.Cursor().Commit+1
	if c := chunk.Of(modelShape.Wrap(p)); before.chunks[c] != nil && after.chunks[c] == nil {
		m.edits = append(m.edits, edit{place: deletionOf(dimension, c), commit: commit, actor: actor})
	}
	for p := range after.chunks {
		if before.chunks[p] == nil && generates && m.options.Generator != nil {
			absent := contents{maps.Clone(before.chunks), maps.Clone(before.values)}
			before.chunks[p] = new(chunk.Chunk)
			check(t, before.chunks[p].Fill(box(0, 0, 0, 32, 1, 2), stone))
			before.set(place{dimension: dimension, pos: p.Origin(), whole: true}, "sign", []byte("\xa9generated"))
			if deletion, found := m.lastDeletion(dimension, p); found {
				for _, at := range differences(dimension, absent, before) {
					m.edits = append(m.edits, edit{at, commit, deletion.actor, absent.at(at), before.at(at), -1, deletion.commit})
				}
			}
		}
	}
	for _, at := range differences(dimension, before, after) {
		m.edits = append(m.edits, edit{at, commit, actor, before.at(at), after.at(at), -1, 0})
	}
}

func deletionOf(dimension uint64, p chunk.Pos) place {
	return place{dimension: dimension, pos: p.Origin(), deletion: true}
}

func (m *machine) lastDeletion(dimension uint64, p chunk.Pos) (_ edit, found bool) {
	for _, e := range slices.Backward(m.edits) {
		if e.place == deletionOf(dimension, p) {
			return e, true
		}
	}
	return edit{}, false
}

func (m *machine) filter() history.Filter {
	f := history.Filter{Actor: pick(m, actors...), Light: m.rand.IntN(2) == 0, Records: pick(m, nil, []string{"player/"})}
	f.Box = pick(m, nil, nil, new(m.box()), new(box(-32, 0, 0, 32, 64, 32)))
	f.Blocks = pick(m, nil, nil, nil, []voxel.BlockID{chest.ID()})
	if len(m.states) > 0 {
		f.Since, f.Until = pick(m, store.Cursor{}, pick(m, m.states...).cursor), pick(m, store.Cursor{}, store.Cursor{}, pick(m, m.states...).cursor)
	}
	return f
}

// inPlace reports whether a filter has a place, in some dimension.
func inPlace(f history.Filter, dimension uint64, at place) bool {
	b := at.pos.Add(voxel.At(1, 1, 1))
	switch {
	case at.deletion:
		return false
	case at.record != "":
		return f.Records != nil
	case at.whole:
		b = at.pos.Add(voxel.At(32, 32, 32))
	}
	cells := voxel.Box{Min: at.pos, Max: b}
	return at.dimension == dimension && (f.Box == nil || cells.In(*f.Box) || cells.Sub(voxel.At(256, 0, 0)).In(*f.Box))
}

func madeBy(f history.Filter, e edit) bool {
	commit := cmp.Or(e.deleted, e.commit)
	return (f.Actor == "" || f.Actor == e.actor) && commit > f.Since.Commit && (f.Until == store.Cursor{} || commit <= f.Until.Commit)
}

func hasBlock(f history.Filter, e edit) bool {
	return f.Blocks == nil || e.record != "" || slices.Contains(f.Blocks, e.before.cell.ID()) || slices.Contains(f.Blocks, e.after.cell.ID())
}

// retained returns the index of the first edit that has not expired.
func (m *machine) retained(tx *store.Tx) int {
	oldest := must(history.Stat(tx))(m.t).Oldest.Commit
	n, _ := slices.BinarySearchFunc(m.edits, oldest+1, func(e edit, commit uint64) int { return int(e.commit) - int(commit) })
	return n
}

// facts splits an edit into one line for its cell and one for each value, as an Edit may
// have one value or several.
func facts(e edit) (lines []string) {
	prefix := fmt.Sprintf("commit %d by %q: ", e.commit, e.actor)
	if e.before.cell != e.after.cell {
		lines = append(lines, fmt.Sprint(prefix, e.before.cell, " to ", e.after.cell))
	}
	for _, name := range []string{"items", "sign", e.record} {
		if before, after := e.before.values[name], e.after.values[name]; before != after {
			lines = append(lines, fmt.Sprintf("%s%q from %q to %q", prefix, name, before, after))
		}
	}
	return lines
}

func (m *machine) checkEdits(f history.Filter) {
	name := m.name()
	f.Blocks = nil // an undo's edits depend on the order in which it writes
	view(m.t, m.dimension(name), func(tx *store.Tx) {
		want, got, commit := map[place][]string{}, map[place][]string{}, tx.Cursor().Commit
		for _, e := range m.edits[m.retained(tx):] {
			if e.deleted == 0 && inPlace(f, m.created[name], e.place) && madeBy(f, e) && (f.Light || !e.before.same(e.after)) && facts(e) != nil {
				want[e.place] = append(want[e.place], facts(e)...)
			}
		}
		for _, e := range collect(m.t, history.Edits(tx, f)) {
			if e.Cursor.Commit > commit || f.Box != nil && e.Record == nil && !e.Pos.In(*f.Box) {
				m.t.Fatalf("%+v is out of order, or outside %v", e, f.Box)
			}
			commit = e.Cursor.Commit
			seen := edit{place{m.created[name], modelShape.Wrap(e.Pos), e.WholeChunk, "", false}, commit, e.Actor, content{e.Before, map[string]string{}}, content{e.After, map[string]string{}}, -1, 0}
			if e.Record != nil {
				seen.place, e.Components = place{record: e.Record.Name}, []history.ValueEdit{*e.Record}
			}
			for _, v := range e.Components {
				seen.before.values[v.Name], seen.after.values[v.Name] = string(v.Before), string(v.After)
			}
			got[seen.place] = append(got[seen.place], facts(seen)...)
		}
		for _, lists := range []map[place][]string{want, got} {
			for _, lines := range lists {
				slices.Sort(lines)
			}
		}
		if !maps.EqualFunc(want, got, slices.Equal) {
			m.t.Fatalf("edits of %+v (-want +got):\n%s", f, gocmp.Diff(want, got))
		}
	})
}

// toUndo returns the oldest edit to revert among those of a place, or -1, and whether any conflicts.
func (m *machine) toUndo(f history.Filter, force, blocked bool, indexes []int) (oldest int, conflict bool) {
	oldest = -1
	cancelled := len(m.edits)
	for _, i := range slices.Backward(indexes) {
		e := m.edits[i]
		switch matches := madeBy(f, e) && hasBlock(f, e); {
		case i >= cancelled || e.undoes < 0 && e.before.same(e.after):
		case e.undoes >= 0 && (!matches || madeBy(f, m.edits[e.undoes])):
			cancelled = e.undoes
		case !matches:
			blocked = true
		case blocked && !force:
			return oldest, true
		default:
			oldest = i
		}
	}
	return oldest, false
}

func (m *machine) undo(tx *store.Tx, dimension uint64, actor string) {
	t, f, o := m.t, m.filter(), history.UndoOptions{Force: m.rand.IntN(4) == 0, DryRun: m.rand.IntN(5) == 0}
	if f.Blocks = nil; f.Box == nil {
		f.Actor = pick(m, actors[:3]...)
	}
	byPlace, expired := map[place][]int{}, must(history.Stat(tx))(t).Oldest.Commit
	for i := m.retained(tx); i < len(m.edits); i++ {
		if e := m.edits[i]; inPlace(f, dimension, e.place) && cmp.Or(e.deleted, e.commit) > expired {
			byPlace[e.place] = append(byPlace[e.place], i)
		}
	}
	before := contentsOf(t, tx, dimension)
	report := must(history.Undo(tx, f, &o))(t)
	after, undone, conflicts := contentsOf(t, tx, dimension), map[place]bool{}, 0
	for at, indexes := range byPlace {
		deletion, _ := m.lastDeletion(dimension, chunk.Of(at.pos))
		gone := at.record == "" && before.chunks[chunk.Of(at.pos)] == nil && !madeBy(f, deletion)
		oldest, conflict := m.toUndo(f, o.Force && !gone, gone, indexes)
		if conflict {
			conflicts++
		}
		if oldest < 0 {
			continue
		}
		if undone[at] = true; o.DryRun {
			continue
		}
		if want := m.edits[oldest].before; !after.at(at).same(want) {
			t.Fatalf("undoing %+v left %+v at %+v, not %+v", f, after.at(at), at, want)
		}
		m.edits = append(m.edits, edit{at, tx.Cursor().Commit + 1, actor, before.at(at), after.at(at), oldest, 0})
	}
	for _, at := range differences(dimension, before, after) {
		if !undone[at] || o.DryRun {
			t.Fatalf("undoing %+v with %+v changed %+v", f, o, at)
		}
	}
	storetest.Equal(t, "places undone, and in conflict", [2]int{report.Cells + report.Records, report.Conflicted}, [2]int{len(undone), conflicts})
	if !o.DryRun {
		again := must(history.Undo(tx, f, &history.UndoOptions{Force: o.Force, DryRun: true}))(t)
		if again.Edits > 0 && !m.undidAnUndo(undone) {
			t.Fatalf("a second undo of %+v would revert %d edits", f, again.Edits)
		}
	}
}

// undidAnUndo reports whether the last undo reverted another, whose edits then count again.
func (m *machine) undidAnUndo(undone map[place]bool) bool {
	return slices.ContainsFunc(m.edits[len(m.edits)-len(undone):], func(last edit) bool {
		return slices.ContainsFunc(m.edits[last.undoes:len(m.edits)-len(undone)], func(e edit) bool {
			return e.place == last.place && e.undoes >= 0 && e.undoes < last.undoes
		})
	})
}

func (m *machine) checkPast(s state) {
	t := m.t
	if s.cursor.Commit < infoOf(t, m.w).Oldest.Commit {
		wantErr(t, history.ViewAt(m.w, s.cursor, nil), history.ErrNotKept)
		if m.clock.now().Sub(s.time) < 10*time.Hour && !slices.ContainsFunc(m.states, func(later state) bool {
			return later.cursor.Commit > s.cursor.Commit && later.text == s.text
		}) {
			t.Fatalf("commit %v expired early", s.cursor)
		}
		return
	}
	compare := func(tx *store.Tx) {
		if got := describe(t, tx); got != s.text {
			t.Fatalf("at %v (-want +got):\n%s", s.cursor, gocmp.Diff(s.text, got))
		}
	}
	switch m.rand.IntN(8) {
	case 0:
		then := must(history.WorldAt(m.w, s.cursor, &history.WorldAtOptions{NotKept: pick(m, history.LeaveOut, history.UseToday)}))(t)
		path := storetest.Path(t, "then.db")
		check(t, errors.Join(storetest.Err(then.CopyTo(t.Context(), path, nil)), then.Close()))
		storetest.Read(t, path, compare)
	case 1:
		for _, later := range m.states {
			if later.time.Equal(s.time) {
				s = later
			}
		}
		view(t, m.w, func(tx *store.Tx) { s.cursor = must(history.CursorAt(tx, s.time))(t) })
		fallthrough
	default:
		viewAt(t, m.w, s.cursor, compare)
	}
}
