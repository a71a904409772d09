package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/formats"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/store"
)

func importCommand() *cobra.Command {
	var format *formats.Format
	var opts formats.ImportOptions
	cmd := &cobra.Command{
		Use:   "import SOURCE WORLD",
		Short: "Make a world from another system's",
		Long: `Make a world from another system's, and report what came over and what did not.
The format is detected from the content. SOURCE may be any of these, or a zip of one:

  anvil         a Minecraft Java world's folder, its region folder, or one .mca file
  chunkstories  a Chunk Stories world's folder, its regions folder, or one .csf file
  hytopia       a HYTOPIA map.json, or a folder that has one`,
		Example: `  voxeldb import map.json world.db
  voxeldb import "saves/New World" nether.db --dimension nether
  voxeldb import server/world world.db --all-dimensions
  voxeldb import xolioz.zip world.db --layout 2015 --skip-damaged --json`,
		Args: arguments("SOURCE", "WORLD"),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if format == nil {
				if format, err = formats.Detect(args[0]); err != nil {
					return failure{err}
				}
			}
			return format.Check(opts)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			source, world := args[0], args[1]
			if err := checkOutput(cmd.Context(), world, opts.Overwrite, source); err != nil {
				return err
			}
			result, err := withProgress(cmd, "Importing", func(progress store.Progress) (*migrate.Report, error) {
				opts.Progress = progress
				return format.Import(cmd.Context(), source, world, opts)
			})
			if _, damaged := errors.AsType[*migrate.DamageError](err); damaged && !opts.SkipDamaged {
				return fmt.Errorf("%w; --skip-damaged imports what can still be read", err)
			} else if err != nil {
				return err
			}
			return report(cmd, result, func(w io.Writer, r *migrate.Report) {
				printInterchange(w, fmt.Sprintf("Imported %s from %s", dburl.Redact(world), r.Format), "Skipped", r)
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(parsed[*formats.Format]{&format, "NAME", formats.Named}, "format", "anvil, chunkstories or hytopia, instead of detecting it")
	flags.Var(parsed[string]{&opts.Dimension, "NAME", notEmpty}, "dimension", "anvil: overworld (the default), nether, end or namespace:name")
	flags.BoolVar(&opts.AllDimensions, "all-dimensions", false, "anvil: the whole save, with every dimension and the players' files")
	flags.Var(parsed[chunkstories.Layout]{&opts.Layout, "NAME", formats.ParseLayout}, "layout",
		"chunkstories: the cells of headerless regions are 2015, 2017 or modern; by default the info file decides")
	flags.Var(parsed[string]{&opts.Size, "NAME", formats.ParseSize}, "size", "chunkstories: the world's size, tiny to huge; by default the info file's")
	flags.BoolVar(&opts.SkipDamaged, "skip-damaged", false, "go on past damaged parts of the source, and list them")
	forceFlag(cmd, &opts.Overwrite)
	jsonFlag(cmd)
	return cmd
}

// printInterchange prints the report of an import or an export, with a label for
// what it left out.
func printInterchange(w io.Writer, headline, leftOut string, r *migrate.Report) {
	fmt.Fprintf(w, "%s: %s in %s, %s, %s, %s.\n", headline,
		counted(r.Blocks, "block"), counted(r.Chunks, "chunk"), counted(r.BlockTypes, "block type"),
		counted(r.Components, "component"), counted(r.Records, "record"))
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s\n", printable(note))
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(w, "%s: %s: %s\n", leftOut, printable(s.Place), printable(s.Cause))
	}
	if more := r.SkippedTotal - int64(len(r.Skipped)); more > 0 {
		fmt.Fprintf(w, "%s: %s more\n", leftOut, grouped(more))
	}
}
