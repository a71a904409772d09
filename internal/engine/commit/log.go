// Package commit makes commits durable, in order. Those that arrive during one
// sync share the next.
package commit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/latency"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/snapshot"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// Config is what a [Log] works with.
type Config struct {
	Store   kv.Store
	Journal journal.Journal
	Disk    snapshot.Source
	Cache   *cache.Cache // whose head is the last commit, and durable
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
	Syncs latency.Histogram // of appending a group to the journal

	flushLock chan struct{} // held while a group is being written
	wake      chan struct{} // tells Run that the queue has grown

	storeChecked bool // guarded by the world's write lock

	mu           sync.Mutex
	durable      *cache.Pin
	writing      queue // the commits after durable that are being written
	queued       queue // the commits after those
	storedBytes  int64 // ever journalled
	droppedBytes int64 // of those, since checkpointed
	open         *Group
	last         *Group // that holds the newest commit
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
	s := Status{l.head(), durable, durable, l.storedBytes - l.droppedBytes + l.writing.bytes + l.queued.bytes}
	if l.deferred() {
		s.Visible = s.Head
	}
	return s
}

// Needs returns the version of the format that commits which are visible but not yet
// durable will raise the world to.
func (l *Log) Needs() disk.Version {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.deferred() {
		return disk.FirstVersion
	}
	return max(l.writing.needs, l.queued.needs)
}

func (l *Log) head() uint64 {
	return l.durable.Commit() + uint64(len(l.writing.records)+len(l.queued.records))
}

// Ready must succeed before a transaction reads the head of the cache. It
// clears up after a failed write, or says why there can be no commit now.
func (l *Log) Ready() error {
	if l.deferred() && !l.storeChecked {
		// Acknowledge nothing until the store has said that it can be written, and the
		// commits that it was opened with are on disk.
		if err := l.Store.Apply(nil); err != nil {
			return err
		}
		if err := l.Journal.Settle(); err != nil {
			return err
		}
		l.storeChecked = true
	}
	if remote, ok := l.Store.(kv.Remote); ok && l.deferred() {
		if err := remote.CheckLease(); err != nil {
			return err
		}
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

// Append commits c, if it changes anything, and returns what to pass to [Log.Commit]:
// the group of this commit, or else of the last one that could have been read.
func (l *Log) Append(c Commit) (*Group, error) {
	if c.mayBeHuge() {
		if err := cmp.Or(c.checkSize(), l.Flush()); err != nil {
			return nil, err
		}
	}
	if len(c.Changes) <= cache.Step {
		return l.enqueue(c)
	}
	// Most of a large commit goes in a step at a time, unseen, so that readers
	// are not kept from the locks. The pin keeps what they see meanwhile.
	before := l.Cache.PinHead(cache.System)
	defer l.Cache.Release(before)
	for ; len(c.Changes) > cache.Step; c.Changes = c.Changes[cache.Step:] {
		l.Cache.Install(before.Commit(), before.Commit()+1, c.Changes[:cache.Step])
	}
	group, err := l.enqueue(c)
	if err != nil {
		l.Cache.Rollback(before)
	}
	return group, err
}

func (l *Log) enqueue(c Commit) (*Group, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.failed != nil && !l.deferred():
		return nil, fmt.Errorf("an earlier commit that this one may have read failed: %w", l.failed)
	case len(c.Changes) == 0:
		return l.last, nil
	case l.fatal != nil:
		return nil, l.fatal
	}
	l.queued.add(c)
	l.Cache.Install(l.head(), l.head(), c.Changes)
	if !l.deferred() {
		l.last = l.open
		return l.last, nil
	}
	l.Publish(c.Record)
	if len(l.queued.records) == 1 || l.queued.bytes >= flushBytes {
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
			_ = l.write(parallel.Workers()) // g has the error
		}
		<-l.flushLock
	}
	return g.err
}

// Flush returns once every commit so far is durable.
func (l *Log) Flush() error { return l.flush(parallel.Workers()) }

func (l *Log) flush(workers int) error {
	l.flushLock <- struct{}{}
	defer func() { <-l.flushLock }()
	return l.write(workers)
}

// write journals the queue, encoding on up to that many workers. The caller holds flushLock.
func (l *Log) write(workers int) error {
	l.mu.Lock()
	if len(l.queued.records) == 0 || l.fatal != nil {
		defer l.mu.Unlock()
		return l.fatal
	}
	commits, first := l.queued, l.durable.Commit()+1
	group, head := l.open, l.Cache.PinHead(cache.System)
	l.writing, l.queued, l.open = commits, queue{}, newGroup()
	l.mu.Unlock()
	defer close(group.done)

	records, encoded, err := commits.encode(snapshot.Snapshot{Cache: l.Cache, Source: l.Disk, Pin: head}, workers)
	if err == nil {
		watch := latency.Start()
		err = l.Journal.Append(journal.Group{First: first, Records: records, Needs: commits.needs})
		l.Syncs.Add(watch.Lap())
	}
	if group.err = err; err != nil {
		l.Cache.Release(head)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.failed = err
		l.fail()
		return err
	}
	for part := range slices.Chunk(encoded, cache.Step) {
		l.Cache.Rebase(part)
	}
	l.Cache.Release(l.advance(head, records))
	return nil
}

// advance notes that the commits being written are durable, as the given records. It
// returns the pin of the commit that was durable before.
func (l *Log) advance(head *cache.Pin, stored []journal.Record) (previous *cache.Pin) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, rec := range stored {
		l.storedBytes += Cost(rec)
	}
	if !l.deferred() {
		for _, rec := range l.writing.records {
			l.Publish(rec)
		}
	} else if len(l.queued.records) > 0 {
		l.signal()
	}
	previous, l.durable, l.writing, l.failed = l.durable, head, queue{}, nil
	return previous
}

// fail deals with the queue after a failed write. Commits that have been
// acknowledged stay in it. Others fail, since each could have read the last.
func (l *Log) fail() {
	if errs.EndsWriting(l.failed) {
		l.fatal = l.failed
	}
	l.writing, l.queued = queue{}, l.writing.followedBy(l.queued)
	if !l.deferred() {
		l.open.err = l.failed
		close(l.open.done)
		l.open, l.queued = newGroup(), queue{}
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

// Halted returns why all further commits are refused, or nil.
func (l *Log) Halted() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fatal
}
