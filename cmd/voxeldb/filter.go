package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/voxel"
)

// filterFlags choose the edits of log and undo.
type filterFlags struct {
	inspect.Filter // whole once validate has run
	dimension      string
	at             *voxel.Pos
	corners        func() *voxel.Box
}

func newFilterFlags(cmd *cobra.Command) *filterFlags {
	f, flags := new(filterFlags), cmd.Flags()
	name := func(text string) (inspect.Exact, error) {
		text, err := notEmpty(text)
		return inspect.Exact(text), err
	}
	prefix := func(text string) (inspect.Exact, error) { return inspect.Exact(text), nil }
	flags.Var(parsed[inspect.Exact]{&f.Actor, "NAME", name}, "actor", "only this actor's edits")
	flags.Var(optional(&f.at, "X,Y,Z", edits.Position), "at", "only the edits of this cell")
	f.corners = boxFlags(cmd, "the box whose edits to take")
	cmd.MarkFlagsMutuallyExclusive("at", "from")
	momentFlag(cmd, &f.Since, "since", `only edits from then on, such as 2h, "2026-12-24 18:30" or a commit's number`)
	momentFlag(cmd, &f.Until, "until", "only edits up to then, inclusive")
	flags.Var(repeated(&f.Blocks, "NAME|ID", name), "block", "only cells that were or became this block; may be repeated")
	flags.Var(repeated(&f.Records, "PREFIX", prefix), "records", "also the edits of records whose keys start with this; may be repeated")
	dimensionFlag(cmd, &f.dimension)
	return f
}

func (f *filterFlags) validate() error {
	if f.Box = f.corners(); f.at != nil {
		f.Box = new(voxel.Span(*f.at, *f.at))
	}
	if f.Since != nil && f.Until != nil && isAfter(*f.Since, *f.Until) {
		return errors.New("--since is later than --until")
	}
	return nil
}

// isAfter is false for a time and a commit, as only the world can compare those.
func isAfter(a, b inspect.Moment) bool {
	if a.Commit != nil || b.Commit != nil {
		return a.Commit != nil && b.Commit != nil && *a.Commit > *b.Commit
	}
	return a.Time.Unix() > b.Time.Unix()
}

// narrows reports whether the filter leaves out any edit of a cell.
func (f *filterFlags) narrows() bool {
	return f.Actor != "" || f.Box != nil || f.Since != nil || f.Until != nil || len(f.Blocks) > 0
}
