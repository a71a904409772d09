package cache

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// A machine uses a cache as the engine does, in a random order, and compares what
// every pin reads with a copy of the world at each commit.
type machine struct {
	t     *testing.T
	rand  *rand.Rand
	cache *Cache

	history []map[item.Key]item.Stored // by commit
	disk    map[item.Key]item.Stored
	durable *Pin
	views   []*Pin
	held    []item.Key
	fills   []func() // of reads that have not cached their result yet

	stepCheckpoint func() (struct{}, bool) // nil unless one is running
}

const modelChunks, modelCells = 3, 6

func keyOf(n int) item.Key { return item.Main.At(item.Cells, chunk.Pos{X: n}) }

func (m *machine) key() item.Key { return keyOf(m.rand.IntN(modelChunks)) }

func (m *machine) cell() voxel.Cell { return voxel.Block(voxel.BlockID(1 + m.rand.IntN(50))) }

func (m *machine) head() uint64 { return uint64(len(m.history) - 1) }

// The model's payloads are the first cells of a chunk, which are the only ones written.
func encodeModel(v item.Value) (payload []byte) {
	for i := chunk.Index(0); v != nil && i < modelCells; i++ {
		payload = append(payload, byte(v.(*chunk.Chunk).At(i).ID()))
	}
	return payload
}

func (m *machine) decode(payload []byte) item.Value {
	if len(payload) != modelCells { // absent, or compressed by TrimViews
		v, err := item.Decode(item.Cells, payload)
		m.check(err)
		return v
	}
	cells := new(chunk.Chunk)
	for i, id := range payload {
		cells.Set(chunk.Index(i), voxel.Block(voxel.BlockID(id)))
	}
	return cells
}

func (m *machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// read returns what p sees, and fails the test unless that is what its commit wrote.
func (m *machine) read(k item.Key, p *Pin) Prepared {
	v, err := m.cache.Find(k, p)
	m.check(err)
	s, want := v.At(p), m.history[p.commit][k]
	if stored := m.disk[k]; s.Form == OnDisk {
		if s.Payload, s.Delta = stored.Payload, s.Delta.After(stored.Commit); s.Delta.Empty() {
			s.Commit = stored.Commit
		}
	}
	value := s.Value
	if s.Form != Loaded {
		value = m.decode(s.Payload)
	}
	if !s.Delta.Empty() {
		value, err = s.Delta.Edits().Apply(item.Cells, item.Clone(item.Cells, value))
		m.check(err)
	}
	got := item.Stored{Key: k, Commit: s.Commit, Payload: encodeModel(value)}
	if got.Commit != want.Commit || !slices.Equal(got.Payload, want.Payload) {
		m.t.Fatalf("commit %d reads %v, want %v", p.commit, got, want)
	}
	return Prepared{Stored: got, Value: value}
}

// peek checks the reads that take no lock.
func (m *machine) peek(k item.Key, p *Pin) {
	v := m.cache.Peek(k, p)
	if v == nil || v.Form() != Loaded {
		return
	}
	got := encodeModel(v.Base())
	for i := range got {
		if v.Poked() && v.MayHavePoke(chunk.Index(i)) {
			if cell, found := v.PokeOf(chunk.Index(i), p); found {
				got[i] = byte(cell.ID())
			}
		}
	}
	if want := m.history[p.commit][k].Payload; !slices.Equal(got, want) {
		m.t.Fatalf("commit %d peeks %v in %v, want %v", p.commit, got, k, want)
	}
}

// change returns a random change of an item, and its new value.
func (m *machine) change(k item.Key) (Change, item.Value) {
	old := m.decode(m.history[m.head()][k].Payload)
	change, cells := Change{Key: k}, item.Clone(item.Cells, old).(*chunk.Chunk)
	switch kind := m.rand.IntN(16); {
	case kind == 0:
		return change, nil
	case kind == 1:
		cells.Set(0, m.cell())
		change.Value = cells
	case kind < 5 || old == nil:
		change.Value, change.Edits = cells, change.Edits.Fill(voxel.Span(voxel.Pos{}, voxel.At(m.rand.IntN(modelCells), 0, 0)), m.cell())
	default:
		for range 1 + m.rand.IntN(2)*m.rand.IntN(64) {
			change.Edits = change.Edits.Poke(chunk.Index(m.rand.IntN(modelCells)), m.cell())
		}
	}
	value, err := change.Edits.Apply(item.Cells, cells)
	m.check(err)
	return change, value
}

func (m *machine) commit() {
	commit, world := m.head()+1, maps.Clone(m.history[m.head()])
	var changes []Change
	for _, n := range m.rand.Perm(modelChunks)[:1+m.rand.IntN(2)] {
		change, value := m.change(keyOf(n))
		changes = append(changes, change)
		world[change.Key] = item.Stored{Key: change.Key, Commit: commit, Payload: encodeModel(value)}
	}
	m.cache.Install(commit, commit, changes)
	m.history = append(m.history, world)
}

func (m *machine) prepare(k item.Key, p *Pin) Prepared {
	it := m.read(k, p)
	if m.rand.IntN(2) == 0 {
		it.Value = nil
	}
	return it
}

func (m *machine) sync() {
	head := m.cache.PinHead(System)
	if it := m.prepare(m.key(), head); it.Commit > m.durable.commit && m.rand.IntN(3) == 0 {
		m.cache.Rebase([]Prepared{it})
	}
	m.cache.Release(m.durable)
	m.durable = head
}

func (m *machine) rollBack() {
	m.cache.Rollback(m.durable)
	m.history = m.history[:m.durable.commit+1]
}

// startRead reads as some View does, and leaves caching the result for later.
func (m *machine) startRead() {
	pins := append(m.liveViews(), m.durable)
	k, p := m.key(), m.cache.PinBeside(pins[m.rand.IntN(len(pins))], System)
	it := m.read(k, p)
	m.fills = append(m.fills, func() {
		m.cache.Fill(k, p, it.Commit, it.Value)
		m.cache.Release(p)
	})
}

func (m *machine) readHead() {
	k, p := m.key(), m.cache.PinHead(System)
	it := m.read(k, p)
	m.cache.Fill(k, p, it.Commit, it.Value)
	m.cache.Release(p)
}

// checkpoint yields wherever a real one lets go of the cache's lock.
func (m *machine) checkpoint(mayFail bool) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		p := m.cache.PinBeside(m.durable, System)
		defer m.cache.Release(p)
		dirty, err := m.cache.Dirty(p, item.All, item.Key{}, modelChunks)
		m.check(err)
		for _, d := range dirty {
			if d.Unsaved && !m.save(m.prepare(d.Key, p), mayFail, func() { yield(struct{}{}) }) {
				return
			}
		}
		for k, want := range m.history[p.commit] {
			if got := m.disk[k]; got.Commit != want.Commit {
				m.t.Fatalf("the checkpoint of commit %d left %v, want %v", p.commit, got, want)
			}
		}
	}
}

func (m *machine) save(it Prepared, mayFail bool, pause func()) bool {
	if pause(); m.cache.BeginSave(it) {
		pause()
		old := m.disk[it.Key]
		old.Key = it.Key
		m.cache.Preserve(old, false)
	}
	if pause(); mayFail && m.rand.IntN(10) == 0 {
		return false
	}
	m.disk[it.Key] = it.Stored
	pause()
	m.cache.Saved([]Prepared{it})
	return true
}

func (m *machine) advanceCheckpoint() {
	if m.stepCheckpoint == nil {
		m.stepCheckpoint, _ = iter.Pull(m.checkpoint(true)) // finish runs it to its end
	}
	if _, more := m.stepCheckpoint(); !more {
		m.stepCheckpoint = nil
	}
}

func (m *machine) liveViews() []*Pin {
	return slices.DeleteFunc(slices.Clone(m.views), func(p *Pin) bool { return !p.Live() })
}

// takeOne removes a random element of a list, if it has any, and uses it.
func takeOne[T any](r *rand.Rand, list *[]T, use func(T)) {
	if len(*list) > 0 {
		i := r.IntN(len(*list))
		use((*list)[i])
		*list = slices.Delete(*list, i, i+1)
	}
}

func (m *machine) finishRead() { takeOne(m.rand, &m.fills, func(fill func()) { fill() }) }
func (m *machine) closeView()  { takeOne(m.rand, &m.views, m.cache.Release) }
func (m *machine) unhold()     { takeOne(m.rand, &m.held, func(k item.Key) { m.cache.Unhold(k) }) }
func (m *machine) openView()   { m.views = append(m.views, m.cache.PinBeside(m.durable, Viewer)) }
func (m *machine) trim()       { m.check(m.cache.TrimViews(int64(m.rand.IntN(20_000)))) }

func (m *machine) hold() {
	m.held = append(m.held, m.key())
	m.cache.Hold(m.held[len(m.held)-1])
}

func (m *machine) checkReads() {
	head := m.cache.PinHead(System)
	defer m.cache.Release(head)
	for _, p := range m.cache.pins {
		for n := range modelChunks {
			m.read(keyOf(n), p)
			m.peek(keyOf(n), p)
		}
	}
}

// finish ends everything, after which the cache must hold only what it may evict.
func (m *machine) finish() {
	for m.stepCheckpoint != nil {
		m.advanceCheckpoint()
	}
	for len(m.fills)+len(m.views)+len(m.held) > 0 {
		m.finishRead()
		m.closeView()
		m.unhold()
	}
	m.sync()
	for range m.checkpoint(false) {
		m.checkReads()
	}
	m.cache.capacity = 0
	m.cache.evict()
	if usage := m.cache.Usage(); usage != (Usage{}) || m.cache.table.count > 0 {
		m.t.Fatalf("%d entries are left, with %+v", m.cache.table.count, usage)
	}
}

func TestEveryPinReadsItsOwnCommit(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		m := &machine{
			t: t, rand: r, cache: New([]int64{0, 4 << 10, 16 << 10, 1 << 20}[seed%4], 0),
			history: []map[item.Key]item.Stored{{}}, disk: map[item.Key]item.Stored{},
		}
		m.durable = m.cache.PinHead(System)
		steps := []func(){
			m.commit, m.commit, m.commit, m.sync, m.rollBack, m.readHead, m.startRead, m.finishRead, m.finishRead,
			m.openView, m.closeView, m.closeView, m.trim, m.hold, m.unhold, m.unhold, m.advanceCheckpoint, m.advanceCheckpoint,
		}
		for range r.IntN(12) { // each run has its own mix
			steps = append(steps, steps[r.IntN(len(steps))])
		}
		for range 200 {
			steps[r.IntN(len(steps))]()
			m.checkReads()
		}
		m.finish()
	}
}
