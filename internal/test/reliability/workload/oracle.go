package workload

import (
	"errors"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// An Oracle knows what a world must hold at each commit of one seed's batches.
// It belongs to one goroutine.
type Oracle struct {
	Seed    uint64
	model   *model
	commits []facts
	watched []watchedCells // at each commit
}

// watchedCells are the cells of the box watched, in the order of its indexes.
type watchedCells [8 * 8 * 8]voxel.Cell

// NewOracle returns the oracle of a seed.
func NewOracle(seed uint64) *Oracle {
	m := newModel()
	return &Oracle{seed, m, []facts{m.facts()}, []watchedCells{{}}}
}

func (o *Oracle) at(commit uint64) facts {
	for n := uint64(len(o.commits)); n <= commit; n++ {
		_ = write(o.model, o.Seed, n) // a model never fails
		o.commits, o.watched = append(o.commits, o.model.facts()), append(o.watched, o.model.watched())
	}
	return o.commits[commit]
}

func (o *Oracle) watchedAt(commit uint64) watchedCells {
	o.at(commit)
	return o.watched[commit]
}

// A Range is the commits that a world may be at, from Oldest to Newest inclusive.
type Range struct{ Oldest, Newest uint64 }

// Exactly returns the range of one commit.
func Exactly(commit uint64) Range { return Range{commit, commit} }

// Check reads all of w, and returns its commit. It fails unless that is in
// allowed, and w holds exactly what the batches up to it wrote.
func (o *Oracle) Check(w *store.World, allowed Range) (commit uint64, err error) {
	err = w.View(func(tx *store.Tx) error {
		if commit = tx.Cursor().Commit; commit < allowed.Oldest || commit > allowed.Newest {
			return fmt.Errorf("the world is at commit %d, not %d to %d", commit, allowed.Oldest, allowed.Newest)
		}
		return o.compare(tx, commit)
	})
	return commit, err
}

// compare fails unless tx reads exactly what the batches up to a number wrote.
func (o *Oracle) compare(tx *store.Tx, batch uint64) error {
	got, err := observe(tx)
	if err != nil {
		return fmt.Errorf("reading batch %d: %w", batch, err)
	}
	if names := got.differences(o.at(batch)); len(names) > 0 {
		return fmt.Errorf("batch %d has %d differences: %s", batch, len(names), strings.Join(names[:min(len(names), 5)], ", "))
	}
	return nil
}

// Found is the state that a file was in.
type Found struct {
	Commit        uint64
	Replayed      bool // it had a journal
	MidCheckpoint bool // some slices of a checkpoint were stored, but not its end
}

// CheckFile is [Oracle.Check] for a world that is not open. It writes nothing.
func (o *Oracle) CheckFile(path string, allowed Range) (Found, error) {
	return checkFile(path, allowed, o.Check)
}

func checkFile(path string, allowed Range, check func(*store.World, Range) (uint64, error)) (Found, error) {
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	if err != nil {
		return Found{}, err
	}
	commit, err := check(w, allowed)
	state, stateErr := bridge.Disk(w).State()
	found := Found{commit, w.Stats().LastCommit > state.Checkpoint, state.Index.Commit > state.Checkpoint}
	return found, errors.Join(err, stateErr, w.Close())
}

// CheckResumes checks that the world at path, which is at a commit, can be
// recovered for writing, take the next batch and be closed. Odd commits resume
// with WAL and even ones without, whichever wrote the world.
func (o *Oracle) CheckResumes(path string, commit uint64) error {
	w, err := store.Open(path, []Mode{Synced, WAL}[commit%2].Options())
	if err != nil {
		return err
	}
	if err := errors.Join(w.Update(Next(o.Seed)), w.Close()); err != nil {
		return err
	}
	found, err := o.CheckFile(path, Exactly(commit+1))
	if found.Replayed {
		err = errors.Join(err, errors.New("a closed world has a journal"))
	}
	return err
}
