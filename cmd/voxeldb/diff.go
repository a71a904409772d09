package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/diff"
	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
)

// errReported makes a command exit with 1 and no message, because its report gives the reason.
var errReported = errors.New("see the report")

func diffCommand() *cobra.Command {
	var opts diff.Options
	var exitCode bool
	cmd := &cobra.Command{
		Use:   "diff A B [--json]",
		Short: "Show how two worlds differ",
		Long: `Show how two worlds differ in shape, block table, stored chunks, cells, components
and records: how many differences there are of each kind, and the first few. There
are none exactly when the two digests are equal.

Dimensions are matched by name, and one that a world lacks is a difference of shape.
Cells are compared by id, not by name. History is not compared.`,
		Example: `  voxeldb diff yesterday.db world.db
  voxeldb diff a.db b.db --json | jq .cells.count
  voxeldb diff a.db b.db --limit 0 --exit-code`,
		Args: arguments("A", "B"),
		PreRunE: func(*cobra.Command, []string) error {
			if opts.Listed < 0 {
				return errors.New("--limit cannot be negative")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := withProgress(cmd, "Comparing", func(progress store.Progress) (*diff.Report, error) {
				opts.Progress = progress
				var present pastFlags
				return readPart(cmd, args[0], &present, access.Part{}, func(a *store.World) (*diff.Report, error) {
					return readPart(cmd, args[1], &present, access.Part{}, func(b *store.World) (*diff.Report, error) {
						return diff.Worlds(cmd.Context(), a, b, opts)
					})
				})
			})
			if err == nil {
				err = report(cmd, result, printDiff)
			}
			if err == nil && exitCode && !result.Equal {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().IntVar(&opts.Listed, "limit", 5, "list at most `N` differences of each kind")
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 if the worlds differ")
	jsonFlag(cmd)
	return cmd
}

func printDiff(w io.Writer, r *diff.Report) {
	if r.Equal {
		fmt.Fprintln(w, "The worlds have the same content.")
	}
	printSection(w, "Shape", r.Shape)
	printSection(w, "Block table", r.BlockTable)
	printSection(w, "Chunks", r.Chunks)
	printSection(w, "Cells", r.Cells)
	printSection(w, "Components", r.Components)
	printSection(w, "Records", r.Records)
}

func printSection(w io.Writer, title string, s diff.Section) {
	if s.Count == 0 {
		return
	}
	fmt.Fprintf(w, "%s: %s\n", title, counted(s.Count, "difference"))
	for _, d := range s.First {
		fmt.Fprintf(w, "  %s\t%s -> %s\n", subjectOf(d), cmp.Or(printable(d.A), "(none)"), cmp.Or(printable(d.B), "(none)"))
	}
	if more := s.Count - int64(len(s.First)); more > 0 && len(s.First) > 0 {
		fmt.Fprintf(w, "  and %s more\n", grouped(more))
	}
}

func subjectOf(d diff.Difference) string {
	var place string
	switch {
	case d.At != nil:
		place = coordinates(*d.At)
	case d.Chunk != nil:
		place = "chunk " + coordinates(*d.Chunk)
	case d.ID != nil:
		place = fmt.Sprintf("id %d", *d.ID)
	}
	if d.Dimension != "" {
		place = fmt.Sprintf("in %q %s", d.Dimension, place)
	}
	return strings.TrimSpace(place + " " + printable(d.Name))
}
