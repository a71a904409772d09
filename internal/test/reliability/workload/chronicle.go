package workload

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Chronicle is the workload for history. Its step n commits batch n, by an actor of its own,
// at minute n of a clock. The cache is so small that most steps start the settling of the
// history in the background, and each then expires an earlier step.
//
// Those make commits of their own, so a chronicle's Ranges count steps, not commits.
type Chronicle struct {
	oracle    *Oracle
	dimension string // where the batches go
	minute    atomic.Uint64
}

// NewChronicle returns the chronicle of a seed's batches. For two seeds in three, they
// go to a dimension that the first step creates.
func NewChronicle(seed uint64) *Chronicle {
	return &Chronicle{oracle: NewOracle(seed), dimension: []string{"", "nether", "nether"}[seed%3]}
}

// keptSteps is how many steps back the history must reach.
const keptSteps = 3

// watched is the box whose edits are checked. It has a part of eight chunks, and every chest.
var watched = voxel.Box{Min: voxel.At(-4, -4, 252), Max: voxel.At(4, 4, 260)}

func timeOf(step uint64) time.Time { return time.Unix(1e9+60*int64(step), 0) }

func actorOf(step uint64) string { return fmt.Sprint("player", step) }

// Options returns the options of a mode, with the chronicle's clock.
func (c *Chronicle) Options(m Mode) *store.Options {
	o := m.Options()
	bridge.SetClock(o, func() time.Time { return timeOf(c.minute.Load()) })
	return o
}

func batchesIn(tx *store.Tx) (uint64, error) {
	var text []byte
	if found, err := tx.Record("batch", &text); !found || err != nil {
		return 0, err
	}
	return strconv.ParseUint(string(text), 10, 64)
}

// Step takes the next step. Every third starts by maintaining the history, and waits for that.
func (c *Chronicle) Step(w *store.World) error {
	var step uint64
	err := w.View(func(tx *store.Tx) (err error) {
		step, err = batchesIn(tx)
		return err
	})
	step++
	if c.minute.Store(step); err == nil && step%3 == 0 {
		err = storetest.Maintain(w)
	}
	if err == nil {
		w, err = w.Dimension(c.dimension, &store.DimensionOptions{Shape: Shape})
	}
	if err != nil {
		return err
	}
	return w.Update(func(tx *store.Tx) error {
		options := &history.Options{MaxAge: keptSteps * time.Minute, Records: []string{""}}
		return errors.Join(history.Enable(tx, options), tx.SetActor(actorOf(step)), write(tx, c.oracle.Seed, step))
	})
}

// Check reads all of w, and returns how many steps have been taken. It fails unless that is
// in allowed, and w has exactly what they wrote: now, and at each step that it must keep or does.
func (c *Chronicle) Check(w *store.World, allowed Range) (steps uint64, err error) {
	// Until the dimension exists, the main one stands for it, since both are empty.
	if in, err := w.Dimension(c.dimension, &store.DimensionOptions{MustExist: true}); err == nil {
		w = in
	} else if !errors.Is(err, store.ErrNoDimension) {
		return 0, err
	}
	err = w.View(func(tx *store.Tx) error {
		if steps, err = batchesIn(tx); err != nil {
			return err
		}
		if steps < allowed.Oldest || steps > allowed.Newest {
			return fmt.Errorf("the world is at step %d, not %d to %d", steps, allowed.Oldest, allowed.Newest)
		}
		if err := c.oracle.compare(tx, steps); err != nil || steps == 0 {
			return err
		}
		return cmp.Or(c.checkPast(w, tx, steps), c.checkEdits(tx, steps))
	})
	return steps, err
}

func (c *Chronicle) checkPast(w *store.World, now *store.Tx, steps uint64) error {
	for step := steps - 1; step > 0; step-- {
		at, err := history.CursorAt(now, timeOf(step))
		if err == nil {
			err = history.ViewAt(w, at, func(tx *store.Tx) error { return c.oracle.compare(tx, step) })
		}
		if errors.Is(err, history.ErrNotKept) && step+keptSteps <= steps {
			return nil
		} else if err != nil {
			return fmt.Errorf("at step %d, the past of step %d: %w", steps, step, err)
		}
	}
	return nil
}

// checkEdits checks that the edits of each step lead back to the cells of the one before.
func (c *Chronicle) checkEdits(tx *store.Tx, steps uint64) error {
	step, cells := steps, c.oracle.watchedAt(steps)
	// A batch first sets its record, which Edits lists after its chunks.
	for e, err := range history.Edits(tx, history.Filter{Box: &watched, Records: []string{"batch"}, Light: true}) {
		switch {
		case err != nil:
			return fmt.Errorf("the edits of step %d: %w", step, err)
		case step == 0 || e.Actor != actorOf(step) || !e.Time.Equal(timeOf(step)):
			return fmt.Errorf("step %d has the edit %+v", step, e)
		case e.Record != nil:
			if step--; cells != c.oracle.watchedAt(step) {
				return fmt.Errorf("the edits of step %d do not lead back to the step before", step+1)
			}
		case cells[watched.Index(e.Pos)] != e.After:
			return fmt.Errorf("step %d left %v at %v, but its edit says %v", step, cells[watched.Index(e.Pos)], e.Pos, e.After)
		default:
			cells[watched.Index(e.Pos)] = e.Before
		}
	}
	if step > 0 && step+keptSteps > steps {
		return fmt.Errorf("at step %d, the edits of step %d are missing", steps, step)
	}
	return nil
}

// CheckFile is [Chronicle.Check] for a world that is not open, which must also pass
// Verify. The result's Commit is the number of steps.
func (c *Chronicle) CheckFile(path string, allowed Range) (Found, error) {
	return checkVerified(path, allowed, c.Check)
}

// CheckResumes checks that the world at path, after some steps, can go on, and that its
// oldest history then expires.
func (c *Chronicle) CheckResumes(path string, steps uint64) error {
	const more = 2
	if err := resume(c, path, steps, more); err != nil || steps+more < keptSteps+2 {
		return err
	}
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return errors.Join(w.View(func(tx *store.Tx) error {
		if err := storetest.Err(history.CursorAt(tx, timeOf(steps+more-keptSteps-2))); !errors.Is(err, history.ErrNotKept) {
			return errors.Join(errors.New("the oldest history has not expired"), err)
		}
		return nil
	}), w.Close())
}
