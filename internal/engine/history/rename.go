package history

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/format/past"
)

// RenameActor gives the ops of one actor to another, or to none if to is empty, and
// reports whether there were any. It makes a commit for each run that has some.
func (k *Keeper) RenameActor(ctx context.Context, from, to string) (found bool, err error) {
	err = k.exclusively(ctx, func() error {
		k.Engine.AwaitCommits()
		if err := k.maintain(ctx, thorough); err != nil {
			return err
		}
		var next uint64
		for more := true; more; {
			on := false
			more, err = k.change(ctx, thorough, func(p *plan) error {
				on = p.state.Enabled
				for next = max(next, p.state.FirstRun); next < p.state.NextRun && len(p.items) == 0; next++ {
					if err := p.renameIn(next, from, to); err != nil {
						return err
					}
				}
				return nil
			})
			if found = found || more; err != nil {
				return err
			}
			if !on {
				return ErrOff
			}
		}
		return nil
	})
	return found, err
}

// renameIn renames an actor in one run, and in the ops of that run.
func (p *plan) renameIn(number uint64, from, to string) error {
	run, err := readRun(p.snap, number)
	if err != nil || run.Subjects[from] == nil {
		return err
	}
	for _, subject := range run.Subjects[from] {
		err := p.rewrite(subject, run.After, run.Last, func(ops []past.Op) ([]past.Op, bool) {
			changed := false
			for _, op := range ops {
				if op.Commit <= run.After || op.Commit > run.Last {
					continue
				}
				if op.Actor == from {
					op.Actor, changed = to, true
				}
				if op.Undoes != nil && op.Undoes.Actor == from {
					op.Undoes.Actor, changed = to, true
				}
			}
			return ops, changed
		})
		if err != nil {
			return err
		}
	}
	old := run.Encode()
	run.Subjects[to] = past.SortedSet(append(run.Subjects[to], run.Subjects[from]...))
	delete(run.Subjects, from)
	p.replace(past.RunKey(number), old, run.Encode())
	return nil
}
