package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

// Config is what a [Keeper] works with.
type Config struct {
	Engine     *engine.Engine
	CacheBytes int64
	Now        func() time.Time
	Logger     *slog.Logger
}

// A Keeper writes the history of a world. The methods that take a draft belong to whoever
// holds the write lock. The others are safe for concurrent use.
type Keeper struct {
	Config
	used    atomic.Bool // the world may have a history; while this is false, Updates do not look for one
	written atomic.Bool // the history has been written to since the world was opened
	behind  atomic.Bool // the tail is so long that writers must wait

	// The state that an Update last read, as stored and as decoded.
	stored item.Bytes
	state  *past.State

	working chan struct{} // held while maintaining
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Time // when the timer fires; zero if it is not set
	stopped bool
}

// settleDelay is how long ops may wait in the tail, which every query reads through.
const settleDelay = 30 * time.Second

// NewKeeper returns the Keeper of a world, which may have a history only if used is set.
func NewKeeper(c Config, used bool) *Keeper {
	k := &Keeper{Config: c, working: make(chan struct{}, 1)}
	if k.used.Store(used); used {
		k.schedule(settleDelay)
	}
	return k
}

// Rule returns what a transaction must record, or nil if nothing. Damage to the
// history stops the recording, and never the transaction.
func (k *Keeper) Rule(d *draft.Draft) (*past.Rule, error) {
	if !k.used.Load() {
		return nil, nil
	}
	stored, err := readBytes(d, past.StateKey)
	if err == nil && !bytes.Equal(stored, k.stored) {
		k.stored = stored
		k.state, err = past.DecodeState(stored)
	}
	if err != nil {
		return nil, unlessCorrupt(err)
	}
	return k.state.Rule(), nil
}

func unlessCorrupt(err error) error {
	if errors.Is(err, errs.ErrCorrupt) {
		return nil
	}
	return err
}

// Finish adds what a transaction has recorded to the tail, as the history of a commit.
func (k *Keeper) Finish(d *draft.Draft, commit uint64) error {
	if d.History.Len() == 0 {
		return nil
	}
	if rule, err := k.Rule(d); rule == nil {
		return err
	}
	if d.History.Len() > past.MaxCommitBytes {
		return d.Reserve(0) // which is ErrTooLarge: a poke records the components that it drops without checking for room
	}
	list, lost, err := readTail(d, commit-1)
	if lost {
		if _, err := d.Exists(past.TailKey); err != nil {
			return unlessCorrupt(err) // a damaged index could not record a new one
		}
	}
	if err != nil {
		return err
	}
	c := tail.Commit{Number: commit, Time: max(k.Now().Unix(), list.Time, k.state.OldestTime), Ops: slices.Clone(d.History.Ops())}
	list = list.Clone()
	if list.Add(c); list.MemoryBytes() > item.MaxHistoryBytes {
		return fmt.Errorf("transaction: %w: the history of earlier ones has yet to be stored; try again", errs.ErrTooLarge)
	}
	if lost {
		d.Put(past.TailKey, list)
	} else {
		d.Change(past.TailKey, true, list, make(journal.Edits, 0, len(c.Ops)+32).AddCommit(c))
	}
	k.written.Store(true)
	limit := k.tailLimit(k.state)
	if k.behind.Store(list.MemoryBytes() > 4*limit); list.MemoryBytes() > limit {
		k.schedule(0)
	} else {
		k.schedule(settleDelay)
	}
	return nil
}

// tailLimit returns the size at which the tail is settled at once. The tail is dirty
// nearly all the time, so it must be a small part of the cache.
func (k *Keeper) tailLimit(s *past.State) int {
	const least, most = 16 << 10, 2 << 20
	return int(min(max(min(k.CacheBytes, s.MaxBytes)/16, least), most))
}

// Enable turns history on, or changes its options, in the transaction that makes a commit.
// A history whose state is damaged starts afresh.
func (k *Keeper) Enable(d *draft.Draft, commit uint64, maxAge time.Duration, maxBytes int64, rule past.Rule) error {
	s, err := readState(d)
	if errors.Is(err, errs.ErrCorrupt) {
		_, err = d.Exists(past.StateKey)
	}
	if err != nil {
		return err
	}
	k.used.Store(true)
	if s.Rule() == nil {
		s = k.restart(d, s, commit)
		s.Enabled = true
	} else if old := s.Rule(); s.MaxAge == maxAge && s.MaxBytes == maxBytes && sameRule(*old, rule) {
		return nil
	}
	if rule.Since = commit; len(s.Rules) == 0 || !sameRule(*s.Rule(), rule) {
		s.Rules = append(s.Rules, rule)
	}
	const mostRules = 256
	if len(s.Rules) > mostRules {
		return fmt.Errorf("history: %w: what it keeps has been changed %d times since its oldest commit", errs.ErrTooLarge, mostRules)
	}
	s.MaxAge, s.MaxBytes = maxAge, maxBytes
	k.putState(d, s)
	return nil
}

func sameRule(a, b past.Rule) bool {
	return slices.Equal(a.Records, b.Records) && slices.Equal(a.SkipComponents, b.SkipComponents)
}

// Disable turns history off, in the transaction that makes a commit. What it had is deleted
// in the background.
func (k *Keeper) Disable(d *draft.Draft, commit uint64) error {
	s, err := readState(d)
	if errors.Is(err, errs.ErrCorrupt) {
		_, err = d.Exists(past.StateKey)
	} else if s.Rule() == nil {
		return err
	}
	if err == nil {
		d.History = past.Recorder{Actor: d.History.Actor} // in case it is enabled again in this transaction
		k.putState(d, k.restart(d, s, commit))
	}
	return err
}

// restart empties the tail, and returns the state of a history that has nothing before a
// commit. Old is nil if there was none, or it was damaged.
func (k *Keeper) restart(d *draft.Draft, old *past.State, commit uint64) *past.State {
	s := &past.State{Expired: commit - 1, Oldest: commit, OldestTime: k.Now().Unix(), Settled: commit - 1, Sweep: commit}
	if d.Size() == 0 {
		s.Oldest-- // this commit has written nothing unrecorded, so the one before can be shown too
	}
	// Runs are numbered from the commit. An earlier history's are all lower, as each took a commit to store.
	s.FirstRun, s.NextRun = commit, commit
	if old != nil {
		s.OldestTime = max(s.OldestTime, old.OldestTime)
	}
	d.Put(past.TailKey, &tail.List{After: commit - 1})
	return s
}

func (k *Keeper) putState(d *draft.Draft, s *past.State) {
	d.Put(past.StateKey, s.Encode())
	k.written.Store(true)
	k.schedule(settleDelay)
}

// schedule has the history maintained within some time.
func (k *Keeper) schedule(delay time.Duration) {
	k.mu.Lock()
	defer k.mu.Unlock()
	due := time.Now().Add(delay)
	if k.stopped || !k.due.IsZero() && !due.Before(k.due) {
		return
	}
	if k.due = due; k.timer == nil {
		k.timer = time.AfterFunc(delay, k.onTimer)
	} else {
		k.timer.Reset(delay)
	}
}

func (k *Keeper) onTimer() {
	k.working <- struct{}{}
	defer func() { <-k.working }()
	k.mu.Lock()
	stopped := k.stopped
	k.due = time.Time{}
	k.mu.Unlock()
	if !stopped {
		k.report(k.maintain(context.Background(), background))
	}
}

func (k *Keeper) isStopped() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stopped
}

// report logs a failure to maintain the history, which loses nothing, and tries again later.
func (k *Keeper) report(err error) {
	if err != nil && !errors.Is(err, errs.ErrClosed) {
		k.Logger.Error("could not maintain the history", "error", err)
		k.schedule(settleDelay)
	}
}

func (k *Keeper) exclusively(ctx context.Context, fn func() error) error {
	select {
	case k.working <- struct{}{}:
		defer func() { <-k.working }()
		return fn()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Admit slows a writer that outruns the settling of the tail. It must be called
// without the write lock.
func (k *Keeper) Admit(ctx context.Context) {
	if k.behind.Load() {
		_ = k.exclusively(ctx, func() error { // the Update reports ctx
			if k.behind.Swap(false) {
				k.report(k.maintain(ctx, hurried))
			}
			return nil
		})
	}
}

// Maintain settles the tail, and deletes all that has expired.
func (k *Keeper) Maintain(ctx context.Context) error {
	return k.exclusively(ctx, func() error { return k.maintain(ctx, thorough) })
}

// Stop ends the background work. If save is set, it first settles what has been written.
func (k *Keeper) Stop(save bool) {
	k.mu.Lock()
	if save = save && !k.stopped; k.timer != nil {
		k.timer.Stop()
	}
	k.stopped = true
	k.mu.Unlock()
	_ = k.exclusively(context.Background(), func() error {
		if save && k.written.Load() {
			k.report(k.maintain(context.Background(), hurried))
		}
		return nil
	})
}
