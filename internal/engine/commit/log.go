// Package commit makes commits durable, in order. Those that arrive during one
// sync share the next.
package commit

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Config is what a [Log] works with.
type Config struct {
	Store kv.Store
	Cache *cache.Cache // whose head is the last commit, and durable
	// Epochs ends with the epoch of the commits to come, which is not yet stored.
	Epochs epoch.List
	// Interval, if positive, lets commits be seen before they are durable.
	Interval time.Duration
	// JournalBytes is the size of the journal that is already stored.
	JournalBytes int64
	// Publish is told of each commit, in order, as it becomes visible. It must not block.
	Publish func(journal.Record)
}

// A Log is safe for concurrent use, but [Log.Ready] and [Log.Append] belong to
// whoever holds the world's write lock.
type Log struct {
	Config
	flushLock chan struct{} // held while a group is being written
	wake      chan struct{} // tells Run that the queue has grown

	storeChecked bool // guarded by the world's write lock

	mu           sync.Mutex
	durable      *cache.Pin
	queue        []journal.Record // the commits after durable
	queueBytes   int64
	storedBytes  int64 // ever journalled
	droppedBytes int64 // of those, since checkpointed
	open         *Group
	last         *Group // that holds the newest commit
	epochStored  bool
	// failed is the error of the last write. Without an interval, the cache
	// still holds the commits that it lost, until Ready takes them out.
	failed error
	fatal  error
}

// A Group is the commits that share one write.
type Group struct {
	done chan struct{}
	err  error
}

func newGroup() *Group { return &Group{done: make(chan struct{})} }

// New returns a Log.
func New(c Config) *Log {
	return &Log{
		Config: c, flushLock: make(chan struct{}, 1), wake: make(chan struct{}, 1),
		durable: c.Cache.PinHead(cache.System), storedBytes: c.JournalBytes, open: newGroup(),
	}
}

func (l *Log) deferred() bool { return l.Interval > 0 }

// PinVisible pins the newest commit that readers may see.
func (l *Log) PinVisible(role cache.Role) *cache.Pin {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.deferred() {
		return l.Cache.PinHead(role)
	}
	return l.Cache.PinBeside(l.durable, role)
}

// PinDurable pins the newest commit on disk. Once that is checkpointed, offset
// is for [Log.Dropped].
func (l *Log) PinDurable() (p *cache.Pin, offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Cache.PinBeside(l.durable, cache.System), l.storedBytes
}

// Dropped records that the journal up to an offset is gone.
func (l *Log) Dropped(offset int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.droppedBytes = offset
}

// Status is how far a [Log] has come.
type Status struct {
	Head, Visible, Durable uint64
	JournalBytes           int64 // stored or queued
}

// Status returns the present status.
func (l *Log) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	durable := l.durable.Commit()
	s := Status{durable + uint64(len(l.queue)), durable, durable, l.storedBytes - l.droppedBytes + l.queueBytes}
	if l.deferred() {
		s.Visible = s.Head
	}
	return s
}

// Ready must succeed before a transaction reads the head of the cache. It
// clears up after a failed write, or says why there can be no commit now.
func (l *Log) Ready() error {
	if l.deferred() && !l.storeChecked {
		// Acknowledge nothing until the store has said that it can be written.
		if err := l.Store.Apply(nil); err != nil {
			return err
		}
		l.storeChecked = true
	}
	l.mu.Lock()
	fatal, retry := l.fatal, l.failed != nil && l.deferred()
	if l.failed != nil && !l.deferred() {
		l.Cache.Rollback(l.durable)
		l.failed, l.last = nil, nil
	}
	l.mu.Unlock()
	if fatal == nil && retry {
		if err := l.Flush(); err != nil {
			return fmt.Errorf("%w: %w", errs.ErrBackground, err)
		}
	}
	return fatal
}

// Append commits changes, if there are any, and returns what to [Log.Commit] for:
// the group of this commit, or else of the last one that could have been read.
func (l *Log) Append(rec journal.Record, changes []cache.Change) (*Group, error) {
	if len(changes) <= cache.Step {
		return l.enqueue(rec, changes)
	}
	// Most of a large commit goes in a step at a time, unseen, so that readers
	// are not kept from the locks. The pin keeps what they see meanwhile.
	before := l.Cache.PinHead(cache.System)
	defer l.Cache.Release(before)
	for ; len(changes) > cache.Step; changes = changes[cache.Step:] {
		l.Cache.Install(before.Commit(), changes[:cache.Step])
	}
	group, err := l.enqueue(rec, changes)
	if err != nil {
		l.Cache.Rollback(before)
	}
	return group, err
}

func (l *Log) enqueue(rec journal.Record, changes []cache.Change) (*Group, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.failed != nil && !l.deferred():
		return nil, fmt.Errorf("an earlier commit that this one may have read failed: %w", l.failed)
	case len(changes) == 0:
		return l.last, nil
	case l.fatal != nil:
		return nil, l.fatal
	case l.queueBytes+Cost(rec) > journal.MaxGroupBytes:
		return nil, fmt.Errorf("transaction: %w: its journal record would take %d bytes, and the limit is just under 4 GiB; split it into several", errs.ErrTooLarge, len(rec))
	}
	l.queue = append(l.queue, rec)
	l.queueBytes += Cost(rec)
	number := l.durable.Commit() + uint64(len(l.queue))
	l.Cache.Install(number, changes)
	if !l.deferred() {
		l.last = l.open
		return l.last, nil
	}
	l.Publish(rec)
	if len(l.queue) == 1 || l.queueBytes >= flushBytes {
		l.signal()
	}
	return nil, nil
}

// Cost returns about how much of the journal a record takes, when it is alone
// in its group.
func Cost(rec journal.Record) int64 {
	const perGroup = 40
	return perGroup + int64(len(rec))
}

// Commit makes g, which may be nil, durable, or returns why it failed. This is
// group commit: the first caller to find no write in progress writes every queued
// commit, and the others wait for it.
func (l *Log) Commit(g *Group) error {
	if g == nil {
		return nil
	}
	select {
	case <-g.done:
	case l.flushLock <- struct{}{}:
		select {
		case <-g.done:
		default:
			_ = l.write() // g has the error
		}
		<-l.flushLock
	}
	return g.err
}

// Flush returns once every commit so far is durable.
func (l *Log) Flush() error {
	l.flushLock <- struct{}{}
	defer func() { <-l.flushLock }()
	return l.write()
}

// write journals the queue. The caller holds flushLock.
func (l *Log) write() error {
	l.mu.Lock()
	if len(l.queue) == 0 || l.fatal != nil {
		defer l.mu.Unlock()
		return l.fatal
	}
	records, bytes, first, withEpochs := l.queue, l.queueBytes, l.durable.Commit()+1, !l.epochStored
	group, head := l.open, l.Cache.PinHead(cache.System)
	l.open = newGroup()
	l.mu.Unlock()

	var b kv.Batch
	journal.PutGroup(&b, first, records)
	journal.PutHead(&b, head.Commit(), l.Epochs)
	if withEpochs {
		journal.PutEpochs(&b, l.Epochs)
	}
	group.err = l.Store.Apply(b)

	defer close(group.done)
	if group.err != nil {
		l.Cache.Release(head)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failed = group.err
		l.fail()
		return group.err
	}
	l.Cache.Release(l.advance(head, records, bytes))
	return nil
}

// advance makes the start of the queue durable, and returns the pin that was.
func (l *Log) advance(head *cache.Pin, records []journal.Record, bytes int64) (spent *cache.Pin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	spent, l.durable = l.durable, head
	l.epochStored, l.failed = true, nil
	l.queue = append([]journal.Record(nil), l.queue[len(records):]...)
	l.queueBytes, l.storedBytes = l.queueBytes-bytes, l.storedBytes+bytes
	if !l.deferred() {
		for _, rec := range records {
			l.Publish(rec)
		}
	} else if len(l.queue) > 0 {
		l.signal()
	}
	return spent
}

// fail deals with the queue after a failed write. Commits that have been
// acknowledged stay in it. Others fail, since each could have read the last.
func (l *Log) fail() {
	if errors.Is(l.failed, errs.ErrOutcomeUnknown) {
		l.fatal = l.failed
	}
	if !l.deferred() {
		l.open.err = l.failed
		close(l.open.done)
		l.open, l.queue, l.queueBytes = newGroup(), nil, 0
	}
}

// Halt refuses all further commits, after some other write's outcome was unknown.
func (l *Log) Halt(err error) {
	l.flushLock <- struct{}{}
	defer func() { <-l.flushLock }()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failed = err
	l.fail()
}
