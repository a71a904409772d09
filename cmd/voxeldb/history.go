package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/units"
	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

type historyFlags struct {
	enable, disable    bool
	forget, rename, to string

	maxAge               *time.Duration
	maxBytes             *int64
	records, skipped     []string
	noRecords, noSkipped bool
}

func historyCommand() *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "history WORLD [--enable [--max-age 30d] [--max-size 2GB] | --disable | --forget ACTOR | --rename ACTOR --to NAME]",
		Short: "Show or change what history a world keeps",
		Long: `Show what history a world keeps, since when, and its size. History is what "voxeldb log",
"voxeldb undo" and --as-of read. Once it is enabled, every program that writes to the
world keeps it, and releases of voxeldb that have no history refuse the world.

If history is already on, --enable changes only the options that are given. Changes
need the server stopped.`,
		Example: `  voxeldb history world.db
  voxeldb history world.db --enable --max-age 30d --max-size 2GB --records player/
  voxeldb history world.db --rename mallory2 --to mallory`,
		Args:    arguments("WORLD"),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return f.validate(cmd) },
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.enable, "enable", false, "keep history from now on, or change its options")
	flags.Var(optional(&f.maxAge, "AGE", units.Duration), "max-age", "let edits expire after this, such as 30d; 0, the default, is never")
	flags.Var(optional(&f.maxBytes, "SIZE", parseMaxSize), "max-size", "let the oldest edits expire beyond this, such as 2GB; 1GiB by default")
	flags.Var(repeated(&f.records, "PREFIX", anyText), "records", `keep the history of the records whose keys start with this, or of all for ""; may be repeated`)
	flags.BoolVar(&f.noRecords, "no-records", false, "keep the history of no records, which is the default")
	flags.Var(repeated(&f.skipped, "NAME", notEmpty), "skip-component", "keep no history of the components with this name; may be repeated")
	flags.BoolVar(&f.noSkipped, "no-skip-components", false, "keep the history of every component, which is the default")
	flags.BoolVar(&f.disable, "disable", false, "stop keeping history, and delete all of it")
	flags.Var(parsed[string]{&f.forget, "ACTOR", notEmpty}, "forget", "make an actor's edits anonymous")
	flags.Var(parsed[string]{&f.rename, "ACTOR", notEmpty}, "rename", "give an actor's edits to the one that --to names")
	flags.Var(parsed[string]{&f.to, "NAME", notEmpty}, "to", "the actor's new name")
	cmd.MarkFlagsMutuallyExclusive("enable", "disable", "forget", "rename")
	cmd.MarkFlagsMutuallyExclusive("records", "no-records")
	cmd.MarkFlagsMutuallyExclusive("skip-component", "no-skip-components")
	cmd.MarkFlagsRequiredTogether("rename", "to")
	jsonFlag(cmd)
	return cmd
}

func parseMaxSize(text string) (int64, error) {
	const least = 64 << 10
	size, err := units.Size(text)
	if err == nil && size < least {
		err = errors.New("it must be at least 64KiB")
	}
	return size, err
}

func (f *historyFlags) validate(cmd *cobra.Command) error {
	for _, option := range []string{"max-age", "max-size", "records", "no-records", "skip-component", "no-skip-components"} {
		if cmd.Flags().Changed(option) && !f.enable {
			return fmt.Errorf("--%s goes with --enable", option)
		}
	}
	return nil
}

func (f *historyFlags) run(cmd *cobra.Command, path string) error {
	var done string
	h, err := withProgress(cmd, "Working", func(store.Progress) (h inspect.History, err error) {
		if !f.enable && !f.disable && f.forget == "" && f.rename == "" {
			return openWorld(cmd, path, func(w access.World) (inspect.History, error) { return w.History(cmd.Context()) })
		}
		_, err = editWorld(cmd.Context(), path, func(w *store.World) error {
			if done, err = f.change(cmd.Context(), w); err != nil {
				return err
			}
			h, err = historyOf(w)
			return err
		})
		return h, err
	})
	if err != nil {
		return err
	}
	return report(cmd, h, func(w io.Writer, h inspect.History) {
		fmt.Fprint(w, done)
		printHistory(w, h)
	})
}

func historyOf(w *store.World) (h inspect.History, err error) {
	err = w.View(func(tx *store.Tx) error {
		h, err = inspect.HistoryOf(tx)
		return err
	})
	return h, err
}

// change returns a line about what it did, if the report does not show that.
func (f *historyFlags) change(ctx context.Context, w *store.World) (done string, err error) {
	switch {
	case f.enable:
		return "", changeOptions(ctx, w, f.setOptions)
	case f.disable:
		return "", changeOptions(ctx, w, history.Disable)
	}
	actor := cmp.Or(f.forget, f.rename)
	if err := cmp.Or(ctx.Err(), w.View(func(tx *store.Tx) error { return inspect.CheckActor(tx, actor) })); err != nil {
		return "", err
	}
	if f.forget != "" {
		done = fmt.Sprintf("The edits of %q are now anonymous. The name stays in earlier backups, and in free space until \"voxeldb compact\".\n", actor)
		_, err = history.ForgetActor(ctx, w, actor)
	} else {
		done = fmt.Sprintf("The edits of %q are now those of %q.\n", actor, f.to)
		_, err = history.RenameActor(ctx, w, actor, f.to)
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; some edits may still have the old name, so run this again")
	}
	return done, err
}

// changeOptions commits a change, and frees at once what that makes expire.
func changeOptions(ctx context.Context, w *store.World, change func(*store.Tx) error) error {
	if err := w.UpdateContext(ctx, change); err != nil {
		return err
	}
	keeper, err := bridge.KeeperOf(w)
	if err == nil {
		err = keeper.Maintain(ctx)
	}
	if err != nil && ctx.Err() == nil { // If it is interrupted, the world's next writer does the rest.
		return fmt.Errorf("the change is saved, but freeing expired history failed: %w", err)
	}
	return nil
}

func (f *historyFlags) setOptions(tx *store.Tx) error {
	info, err := history.Stat(tx)
	if err != nil && !errors.Is(err, history.ErrOff) {
		return err
	}
	o := info.Options
	o.MaxAge, o.MaxBytes = *cmp.Or(f.maxAge, &o.MaxAge), *cmp.Or(f.maxBytes, &o.MaxBytes)
	if f.records != nil || f.noRecords {
		o.Records = f.records
	}
	if f.skipped != nil || f.noSkipped {
		o.SkipComponents = f.skipped
	}
	return history.Enable(tx, &o)
}

func printHistory(w io.Writer, h inspect.History) {
	if !h.Enabled {
		fmt.Fprintln(w, "History is off; --enable turns it on.")
		return
	}
	age := "no limit"
	if h.MaxAgeSeconds > 0 {
		age = units.FormatDuration(time.Duration(h.MaxAgeSeconds) * time.Second)
	}
	records, components := "none", "all"
	if len(h.Records) > 0 && h.Records[0] == "" {
		records = "all"
	} else if len(h.Records) > 0 {
		records = "those that start with " + quotedList(h.Records)
	}
	if len(h.SkipComponents) > 0 {
		components += " but " + quotedList(h.SkipComponents)
	}
	fmt.Fprintf(w, "History\ton\nSince\t%s\nCommits\t%d to %d\n", localTime(h.Since), h.OldestCommit, h.Commit)
	fmt.Fprintf(w, "Size\t%s\nMax size\t%s\nMax age\t%s\n", byteSize(h.Bytes), byteSize(h.MaxBytes), age)
	fmt.Fprintf(w, "Records\t%s\nComponents\t%s\n", records, components)
}

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, ", ")
}
