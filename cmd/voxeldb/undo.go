package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
)

type undoFlags struct {
	*filterFlags
	actor         string // of the undo itself
	dryRun, force bool
}

func undoCommand() *cobra.Command {
	var f undoFlags
	cmd := &cobra.Command{
		Use:   "undo WORLD --actor NAME [the filters of log] [--dry-run] [--force] [--json]",
		Short: "Undo what an actor did",
		Long: `Undo the edits that the filters match, in one transaction and in one dimension. A cell
that was changed again by another edit is a conflict, and is left as it is. A second
run changes nothing. An undo is an edit too: give it an actor with --as, and it can be
undone by that name.

Undoing a theft refills the chest. The thief's inventory is a record, which is reverted
only if history keeps it and --records names it. Otherwise the items exist twice.`,
		Example: `  voxeldb undo world.db --actor mallory --since 2h --dry-run
  voxeldb undo world.db --actor mallory --since 2h --records player/mallory --as admin
  voxeldb undo world.db --from 0,0,0 --to 99,99,99 --since 1d --block tnt`,
		Args: arguments("WORLD"),
		PreRunE: func(*cobra.Command, []string) error {
			if err := f.validate(); err != nil || f.narrows() {
				return err
			}
			return errors.New("say what to undo, with --actor, --at, --from and --to, --since, --until or --block")
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			undone, err := f.run(cmd, args[0])
			if err != nil {
				return err
			}
			return report(cmd, undone, printUndone)
		},
	}
	f.filterFlags = newFilterFlags(cmd)
	cmd.Flags().BoolVarP(&f.dryRun, "dry-run", "n", false, "report what would be undone, and change nothing")
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "undo conflicts too, along with the later edits of their cells")
	actorFlag(cmd, &f.actor)
	jsonFlag(cmd)
	return cmd
}

func (f *undoFlags) run(cmd *cobra.Command, path string) (*inspect.Undone, error) {
	if f.dryRun {
		return queryWorld(cmd, path, "Reading", func(w access.World, _ store.Progress) (*inspect.Undone, error) {
			return w.PlanUndo(cmd.Context(), f.dimension, f.Filter, f.force)
		})
	}
	return withProgress(cmd, "Undoing", func(store.Progress) (*inspect.Undone, error) {
		return editContent(cmd, path, func(w access.Editor) (*inspect.Undone, error) {
			return w.Undo(cmd.Context(), access.Author{Actor: f.actor, Dimension: f.dimension}, f.Filter, f.force)
		})
	})
}

func printUndone(w io.Writer, u *inspect.Undone) {
	undid, skipped, refills := "Undid", "Skipped", "This gave"
	if u.DryRun {
		undid, skipped, refills = "Would undo", "Would skip", "This would give"
	}
	what := fmt.Sprintf("%s %s of %s", undid, counted(int64(u.Edits), "edit"), counted(int64(u.Cells), "cell"))
	if u.Records > 0 {
		what += " and " + counted(int64(u.Records), "record")
	}
	switch {
	case u.Edits == 0:
		fmt.Fprintln(w, "There is nothing to undo.")
	case u.DryRun:
		fmt.Fprintf(w, "%s.\n", what)
	default:
		fmt.Fprintf(w, "%s; the world is at commit %d.\n", what, u.Commit)
	}
	if u.Conflicted > 0 {
		fmt.Fprintf(w, "%s %s with a later edit; --force undoes both:\n", skipped, counted(int64(u.Conflicted), "conflict"))
		printConflicts(w, u)
	}
	if u.Unknown > 0 {
		fmt.Fprintf(w, "%s %s that replaced damaged data.\n", skipped, counted(int64(u.Unknown), "edit"))
	}
	if u.Refilled > 0 && u.Records == 0 {
		fmt.Fprintf(w, "%s back the components of %s, such as a chest's contents, without reverting any inventory.\n", refills, counted(int64(u.Refilled), "cell"))
		fmt.Fprintln(w, "Items that were taken then exist twice. --records PREFIX reverts the taker's records too, if history keeps them.")
	}
	if len(u.OtherDimensions) > 0 {
		fmt.Fprintf(w, "An undo covers one dimension. The filters also match edits in %s: see --dimension.\n", quotedList(u.OtherDimensions))
	}
	if u.DryRun {
		fmt.Fprintln(w, "This was a dry run: nothing was changed.")
	}
}

func printConflicts(w io.Writer, u *inspect.Undone) {
	const most = 10
	listed := u.Conflicts[:min(len(u.Conflicts), most)]
	for _, c := range listed {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", placeOf(c.Later), localTime(c.Later.Time), actorLabel(c.Later.Actor), describeEntry(c.Later))
	}
	if more := u.Conflicted - len(listed); more > 0 {
		fmt.Fprintf(w, "  and %s more\n", grouped(int64(more)))
	}
}
