package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/formats"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
)

func importCommand() *cobra.Command {
	var opts migrate.ImportOptions
	cmd := &cobra.Command{
		Use:   "import SOURCE WORLD",
		Short: "Make a world from another system's",
		Long: `Make a world from another system's, and report what came over and what did not.
The format is detected from the content. SOURCE may be ` + formats.Titles() + ".",
		Example: `  voxeldb import map.json world.db
  voxeldb import map.json world.db --force --json`,
		Args: arguments("SOURCE", "WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, world := args[0], args[1]
			format, err := formats.Detect(source)
			if err != nil {
				return err
			}
			if err := checkOutput(world, opts.Overwrite, source); err != nil {
				return err
			}
			var result *migrate.Report
			err = withProgress(cmd, "Importing", func(progress store.Progress) (err error) {
				opts.Progress = progress
				result, err = format.Import(cmd.Context(), source, world, &opts)
				return err
			})
			if _, damaged := errors.AsType[*migrate.DamageError](err); damaged && !opts.SkipDamaged {
				return fmt.Errorf("%w; --skip-damaged imports the rest", err)
			} else if err != nil {
				return err
			}
			return report(cmd, result, func(w io.Writer, r *migrate.Report) { printImport(w, world, r) })
		},
	}
	cmd.Flags().BoolVar(&opts.SkipDamaged, "skip-damaged", false, "go on past damaged parts of the source, and list them")
	forceFlag(cmd, &opts.Overwrite)
	jsonFlag(cmd)
	return cmd
}

func printImport(w io.Writer, world string, r *migrate.Report) {
	fmt.Fprintf(w, "Imported %s from %s: %s in %s, %s, %s, %s.\n", world, r.Format,
		counted(r.Blocks, "block"), counted(r.Chunks, "chunk"), counted(r.BlockTypes, "block type"),
		counted(r.Components, "component"), counted(r.Records, "record"))
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s\n", printable(note))
	}
	for _, s := range r.Skipped {
		fmt.Fprintf(w, "Skipped: %s: %s\n", printable(s.Place), printable(s.Cause))
	}
	if more := r.SkippedTotal - int64(len(r.Skipped)); more > 0 {
		fmt.Fprintf(w, "Skipped: %s more\n", grouped(more))
	}
}
