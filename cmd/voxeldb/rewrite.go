package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// Help text that the commands which rewrite a world share.
const (
	rewriteHelp = `

The world must not be in use. It is rewritten beside itself, checked, and swapped in
atomically, which takes room for up to three more copies; for a world in PostgreSQL,
in the temporary folder.`
	originalHelp = ` The original stays, as
WORLD.1.bak or the next free number, and the next backup must be a full one. The world's
history is dropped, and starts afresh.`
)

type rewriteResult struct {
	Output string `json:"output"` // the world's own path, unless -o was given
	DryRun bool   `json:"dryRun"`
	*migrate.Result
	Migrations []string `json:"migrations,omitzero"` // every migration that has been applied to the world
}

// rewriteFlags adds the flags that migrate, compact and trim share.
func rewriteFlags(cmd *cobra.Command, opts *migrate.Options, keepsOriginal bool) {
	cmd.Flags().BoolVarP(&opts.DryRun, "dry-run", "n", false, "do all the work in temporary files, report it, and change nothing")
	cmd.Flags().VarP(parsed[string]{&opts.Output, "FILE", notEmpty}, "output", "o", "write a new world, and leave this one as it is")
	worldFlags(cmd, "output")
	if keepsOriginal {
		cmd.Flags().BoolVar(&opts.DiscardOriginal, "discard-original", false, "do not keep the original, so that its space is returned at once")
	}
	noHistoryFlag(cmd, &opts.WithoutHistory)
	cmd.Flags().BoolVarP(&opts.Overwrite, "force", "f", false, "replace the file that -o names if it exists")
	jsonFlag(cmd)
}

// A rewrite is one of package migrate's, such as [migrate.Compact].
type rewrite func(ctx context.Context, path string, opts *migrate.Options) (*migrate.Result, error)

// rewriteWorld runs a rewrite with a progress bar.
func rewriteWorld(cmd *cobra.Command, path, label string, opts migrate.Options, work rewrite) (r rewriteResult, err error) {
	r = rewriteResult{Output: dburl.Redact(cmp.Or(opts.Output, path)), DryRun: opts.DryRun}
	if _, err := backend.Size(cmd.Context(), path); err != nil {
		return r, explainOpen(path, err)
	}
	if opts.Output != "" {
		if err := checkOutput(cmd.Context(), opts.Output, opts.Overwrite, path); err != nil {
			return r, err
		}
	}
	r.Result, err = withProgress(cmd, label, func(progress store.Progress) (*migrate.Result, error) {
		opts.Progress = progress
		return work(cmd.Context(), path, &opts)
	})
	if errors.Is(err, store.ErrNotWorld) {
		err = explainOpen(path, err)
	}
	return r, err
}

// applySteps rewrites a world through steps, which starts a new lineage, and reports on it.
func applySteps(cmd *cobra.Command, path, label string, opts migrate.Options, steps ...migrate.Step) error {
	if !opts.DryRun && keepsHistory(cmd.Context(), path) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: a rewrite drops the history, so no edit so far can be listed or undone in %s. Ctrl-C cancels.\n", dburl.Redact(cmp.Or(opts.Output, path)))
	}
	result, err := rewriteWorld(cmd, path, label, opts, func(ctx context.Context, path string, opts *migrate.Options) (*migrate.Result, error) {
		return migrate.Rewrite(ctx, path, opts, steps...)
	})
	if _, lossy := errors.AsType[*migrate.LossError](err); lossy {
		return fmt.Errorf("%w; nothing was changed, and --allow-loss goes ahead", err)
	} else if err != nil {
		return err
	}
	return report(cmd, result, func(w io.Writer, r rewriteResult) {
		printRewrite(w, r)
		if !r.DryRun {
			fmt.Fprintf(w, "The next backup of %s must be a full one.\n", r.Output)
		}
	})
}

// keepsHistory is false after an error, which the rewrite goes on to report.
func keepsHistory(ctx context.Context, path string) bool {
	h, err := readWorld(ctx, path, historyOf)
	return err == nil && h.Enabled
}

func printRewrite(w io.Writer, r rewriteResult) {
	wrote, left, dropped := "Wrote", "Left out", "Dropped"
	if r.DryRun {
		wrote, left, dropped = "Would write", "Would leave out", "Would drop"
	}
	fmt.Fprintf(w, "%s %s: %s, from %s.\n", wrote, r.Output, byteSize(r.BytesAfter), byteSize(r.BytesBefore))
	if c := r.Content; c != (migrate.Count{}) {
		fmt.Fprintf(w, "Content: %s in %s, %s, %s.\n",
			counted(c.Blocks, "block"), counted(c.Chunks, "chunk"), counted(c.Components, "component"), counted(c.Records, "record"))
	}
	if c := r.Trimmed; c != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, outside the box: %s, %s from the chunks on its edge, and in all %s.\n",
			left, counted(c.Chunks, "whole chunk"), counted(c.Blocks, "block"), listed(attachments(c)))
	}
	if r.Outside != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, outside the new shape: %s.\n", left, amount(r.Outside))
	}
	if r.Collided != (migrate.Count{}) {
		fmt.Fprintf(w, "%s, having landed on others: %s.\n", left, amount(r.Collided))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s.\n", note)
	}
	if r.HistoryDropped && r.HistoryOn {
		fmt.Fprintf(w, "%s the history; a new one starts with the same options.\n", dropped)
	} else if r.HistoryDropped {
		fmt.Fprintf(w, "%s the history, leaving it off.\n", dropped)
	}
	if r.Original != "" {
		fmt.Fprintf(w, "The original is kept as %s; its %s is not returned until you delete it.\n", r.Original, byteSize(r.BytesBefore))
	}
	if r.DryRun {
		fmt.Fprintln(w, "This was a dry run: nothing was changed.")
	}
}

func amount(c migrate.Count) string {
	return listed(append([]string{counted(c.Blocks, "block")}, attachments(c)...))
}

// attachments returns the amounts of what goes with blocks.
func attachments(c migrate.Count) []string {
	amounts := []string{counted(c.Components, "component")}
	if c.Entities > 0 {
		amounts = append(amounts, counted(c.Entities, "entity"))
	}
	if c.Ticks > 0 {
		amounts = append(amounts, counted(c.Ticks, "scheduled tick"))
	}
	return amounts
}

// listed returns a form like "a, b and c".
func listed(things []string) string {
	last := len(things) - 1
	if last == 0 {
		return things[0]
	}
	return strings.Join(things[:last], ", ") + " and " + things[last]
}

func compactCommand() *cobra.Command {
	var opts migrate.Options
	cmd := &cobra.Command{
		Use:   "compact WORLD [--dry-run] [-o FILE]",
		Short: "Return a world's free space, and compress it harder",
		Long: `Return a world's free space to the file system, and compress it harder than a
running game has time to. Its content stays the same, so the original is not kept.` + rewriteHelp,
		Example: `  voxeldb compact world.db
  voxeldb compact world.db --dry-run
  voxeldb compact world.db -o /mnt/spare/world.db`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := rewriteWorld(cmd, args[0], "Compacting", opts, migrate.Compact)
			if err != nil {
				return err
			}
			return report(cmd, result, printRewrite)
		},
	}
	rewriteFlags(cmd, &opts, false)
	return cmd
}

func trimCommand() *cobra.Command {
	var box func() *voxel.Box
	var dimension string
	var opts migrate.Options
	cmd := &cobra.Command{
		Use:   "trim WORLD --from X,Y,Z --to X,Y,Z [--dry-run] [-o FILE]",
		Short: "Delete everything outside a box",
		Long: `Delete every cell outside a box, with its components. The corners are inclusive and
may come in any order. Records and the other dimensions stay. A Minecraft column that
the box passes through keeps its biomes and status, and the entities in the box.` + rewriteHelp + originalHelp,
		Example: `  voxeldb trim world.db --from -512,-64,-512 --to 511,319,511 --dry-run
  voxeldb trim world.db --from -512,-64,-512 --to 511,319,511 --discard-original
  voxeldb trim world.db --from 0,0,0 --to 63,255,63 -o spawn.db`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return applySteps(cmd, args[0], "Trimming", opts, migrate.Trim(*box()).In(dimension))
		},
	}
	box = boxFlags(cmd, "the box to keep")
	require(cmd, "from", "to")
	dimensionFlag(cmd, &dimension)
	rewriteFlags(cmd, &opts, true)
	return cmd
}
