// Package residency keeps track of who holds which parts of a world in memory,
// and loads them in the background.
package residency

import (
	"container/heap"
	"context"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Source brings units into memory. Its methods are called concurrently.
type Source interface {
	// Load keeps a unit in memory until Unload. After an error it keeps nothing.
	Load(ctx context.Context, k item.Key) error
	Unload(k item.Key)
	// Bytes returns the memory that a loaded unit takes now.
	Bytes(k item.Key) int64
}

// A Prefetcher is a Source that loads units far quicker if it hears of many at once.
type Prefetcher interface {
	Source
	Prefetch(units []item.Key)
}

// UnitBytes is the least memory that a unit takes, loaded or not.
const UnitBytes = 1 << 10

// A Manager is safe for concurrent use.
type Manager struct {
	source     Source
	limit      int64
	maxWorkers int
	ctx        context.Context
	cancel     context.CancelFunc
	running    sync.WaitGroup

	mu            sync.Mutex // guards what follows, and every Holder and Unit
	units         map[item.Key]*Unit
	holders       map[*Holder]struct{} // those that hold anything
	queue         queue
	serial        uint64
	workers, busy int
}

// New returns a Manager that runs up to workers loads at a time, and refuses
// more units than could fit in limit bytes.
func New(source Source, limit int64, workers int) *Manager {
	m := &Manager{source: source, limit: limit, maxWorkers: workers, units: map[item.Key]*Unit{}, holders: map[*Holder]struct{}{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

// A Unit is what is loaded in one piece: a chunk, or the heights over one.
type Unit struct {
	key     item.Key
	ready   atomic.Bool // set while the unit is both held and loaded
	stale   bool        // the load under way must be done again
	refs    int
	attempt *attempt

	prefetched chan struct{} // closed once a Prefetcher has been told of it; nil until that begins

	distance int
	serial   uint64
	place    int // its index in the queue, or -1
}

// An attempt is one try at loading a unit.
type attempt struct {
	done chan struct{}
	err  error // set before done is closed
}

func newAttempt() *attempt { return &attempt{done: make(chan struct{})} }

func (a *attempt) over() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

func (a *attempt) finish(err error) {
	if !a.over() {
		a.err = err
		close(a.done)
	}
}

// Ready reports whether u, which may be nil, is held and loaded. It takes no lock.
func (u *Unit) Ready() bool { return u != nil && u.ready.Load() }

// Unit returns the unit of k, or nil if nobody holds it.
func (m *Manager) Unit(k item.Key) *Unit {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.units[k]
}

// CheckCount returns ErrTooLarge if that many units could never be held.
func (m *Manager) CheckCount(units int64) error {
	if units > m.limit/UnitBytes {
		return errs.HeldTooMuch(m.limit)
	}
	return nil
}

func (m *Manager) acquire(want Want) *Unit {
	u := m.units[want.Key]
	if u == nil {
		u = &Unit{key: want.Key, place: -1}
		m.units[want.Key] = u
	}
	u.refs++
	switch {
	case u.attempt == nil || u.attempt.over() && u.attempt.err != nil:
		u.attempt, u.distance = newAttempt(), want.Distance
		m.enqueue(u)
	case u.place >= 0 && want.Distance < u.distance:
		u.distance = want.Distance
		heap.Fix(&m.queue, u.place)
	}
	return u
}

func (m *Manager) release(u *Unit) {
	if u.refs--; u.refs > 0 {
		return
	}
	delete(m.units, u.key)
	if u.place >= 0 {
		heap.Remove(&m.queue, u.place)
	}
	if u.ready.Swap(false) {
		m.source.Unload(u.key)
	}
	u.attempt.finish(errs.ErrReleased)
}

func (m *Manager) enqueue(u *Unit) {
	m.serial++
	u.serial = m.serial
	heap.Push(&m.queue, u)
}

// Reload loads those of the units that are held again, because what was loaded is gone.
func (m *Manager) Reload(keys []item.Key) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, k := range keys {
		switch u := m.units[k]; {
		case u == nil:
		case u.ready.Swap(false):
			m.source.Unload(k)
			fallthrough
		case u.attempt.over():
			u.attempt = newAttempt()
			m.enqueue(u)
		default:
			u.stale = true
		}
	}
	m.startWorkers()
}

func (m *Manager) startWorkers() {
	for m.workers < min(m.maxWorkers, m.busy+len(m.queue)) {
		m.workers++
		m.running.Go(m.work)
	}
}

func (m *Manager) work() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.queue) > 0 {
		u := heap.Pop(&m.queue).(*Unit)
		u.stale = false
		m.busy++
		prefetch := m.prefetchFor(u)
		m.mu.Unlock()
		prefetch()
		err := m.source.Load(m.ctx, u.key)
		m.mu.Lock()
		m.busy--
		switch {
		case err != nil && u.stale && u.refs > 0:
			m.enqueue(u)
		case err != nil:
			u.attempt.finish(err)
		case u.refs == 0:
			m.source.Unload(u.key)
		case u.stale:
			m.source.Unload(u.key)
			m.enqueue(u)
		default:
			u.ready.Store(true)
			u.attempt.finish(nil)
		}
	}
	m.workers--
}

// prefetchFor returns what to call, without the lock, before loading u. If nobody has
// yet, that prefetches it along with the units near the front of the queue.
func (m *Manager) prefetchFor(u *Unit) func() {
	const mostUnits = 512
	source, ok := m.source.(Prefetcher)
	if !ok {
		return func() {}
	}
	if done := u.prefetched; done != nil {
		return func() { <-done }
	}
	done, keys := make(chan struct{}), []item.Key{u.key}
	for _, next := range m.queue[:min(len(m.queue), mostUnits)] {
		if next.prefetched == nil {
			next.prefetched, keys = done, append(keys, next.key)
		}
	}
	return func() {
		defer close(done)
		source.Prefetch(keys)
	}
}

// Close releases everything, and waits for the loads under way.
func (m *Manager) Close() {
	m.mu.Lock()
	m.cancel()
	for _, u := range m.units {
		u.attempt.finish(errs.ErrClosed)
	}
	for h := range m.holders {
		m.releaseAll(h)
	}
	m.mu.Unlock()
	m.running.Wait()
}
