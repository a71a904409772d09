package inspect

import (
	"context"
	"time"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// An actor's edit joins their burst if it is of the same commit, or else within these limits.
const (
	burstPause  = 10 * time.Second // from the burst's nearest edit
	burstLength = 5 * time.Minute
	burstReach  = 16 // blocks from the burst's box
)

// These bound the memory and the time that finishing an entry takes, by ending its burst early.
const (
	mostWaiting = 1024    // entries behind it
	mostPassed  = 100_000 // edits of other bursts since its last
)

// Log calls emit with the entries that f matches, from the newest, and reports whether a
// limit left any out. A limit of 0 is none. The log of one cell has an entry for each edit.
func Log(ctx context.Context, tx *store.Tx, f Filter, limit int, emit func(Entry) error) (more bool, err error) {
	filter, err := f.Resolve(tx)
	if err != nil {
		return false, err
	}
	filter.Fold = true
	l := logger{emit: emit, limit: limit, folds: filter.Box.Volume() != 1, open: map[burstKey]*openBurst{}}
	if l.table, err = tx.BlockTable(); err != nil {
		return false, err
	}
	for e, failure := range history.Edits(tx, filter) {
		if err = failure; err != nil {
			break // What was read before the damage is still listed.
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
		l.add(e)
		if err := l.flush(func(b *openBurst) bool { return l.hasEnded(b, e) }); err != nil || l.more && len(l.waiting) == 0 {
			return l.more, err
		}
	}
	if err := l.flush(func(*openBurst) bool { return true }); err != nil {
		return false, err
	}
	if err == nil && l.passed == 0 {
		err = CheckActor(tx, filter.Actor)
	}
	return l.more, err
}

// A logger folds edits into entries. The bursts of several actors can overlap in time, so an
// entry waits until it and all newer ones have ended.
type logger struct {
	emit  func(Entry) error
	table *schema.BlockTable
	limit int
	folds bool

	waiting []*openBurst
	open    map[burstKey]*openBurst // those among waiting that can still grow
	started int                     // entries
	passed  int64                   // edits
	more    bool
}

// A burstKey is what the edits of a burst share.
type burstKey struct {
	actor, record string
	undo          bool
}

type openBurst struct {
	*burst
	key    burstKey
	passed int64 // the logger's count at its last edit
}

func (l *logger) add(e history.Edit) {
	l.passed++
	key := burstKey{actor: e.Actor, undo: e.Undo}
	if e.Record != nil {
		key.record = e.Record.Name
	}
	if b := l.open[key]; b != nil && !l.hasEnded(b, e) && b.reaches(e) {
		b.add(e)
		b.passed = l.passed
		return
	}
	delete(l.open, key)
	if l.more = l.limit > 0 && l.started == l.limit; l.more {
		return
	}
	b := &openBurst{newBurst(e), key, l.passed}
	if l.waiting, l.started = append(l.waiting, b), l.started+1; l.folds {
		l.open[key] = b
	}
}

// hasEnded reports whether neither e nor any older edit can join b.
func (l *logger) hasEnded(b *openBurst, e history.Edit) bool {
	return l.open[b.key] != b || b.FirstTime.Sub(e.Time) > burstPause || b.Time.Sub(e.Time) > burstLength || l.passed-b.passed > mostPassed
}

func (b *burst) reaches(e history.Edit) bool {
	box, _ := PlaceOf(e)
	margin := voxel.At(burstReach, burstReach, burstReach)
	around := voxel.Box{Min: b.box.Min.Sub(margin), Max: b.box.Max.Add(margin)}
	return e.Record != nil || e.Cursor.Commit == b.FirstCommit || !around.Intersect(box).Empty()
}

// flush emits the newest entries for as long as they have ended.
func (l *logger) flush(ended func(*openBurst) bool) error {
	for len(l.waiting) > mostWaiting || len(l.waiting) > 0 && ended(l.waiting[0]) {
		b := l.waiting[0]
		if l.waiting = l.waiting[1:]; l.open[b.key] == b {
			delete(l.open, b.key)
		}
		if err := l.emit(b.entry(l.table)); err != nil {
			return err
		}
	}
	return nil
}
