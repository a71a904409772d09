package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

type salvageResult struct {
	Output string `json:"output"`
	*repair.Result
}

func salvageCommand() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "salvage WORLD -o new.db [--force] [--json]",
		Short: "Copy what is intact in a damaged world to a new one",
		Long: `Copy all that is intact in a damaged world to a new one, even if the world no
longer opens, and list what was lost or is uncertain. A chunk that was lost is
absent in the new world. The damaged file is left as it is.`,
		Example: `  voxeldb salvage world.db -o saved.db
  voxeldb salvage world.db -o saved.db --json | jq .losses`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(output, force, args[0]); err != nil {
				return err
			}
			result, err := withProgress(cmd, "Salvaging", func(progress store.Progress) (*repair.Result, error) {
				return repair.Salvage(cmd.Context(), args[0], output, &repair.SalvageOptions{Overwrite: force, Progress: progress})
			})
			if err != nil {
				return err
			}
			return report(cmd, salvageResult{output, result}, printSalvaged)
		},
	}
	outputFlag(cmd, &output, "the world file to write")
	forceFlag(cmd, &force)
	jsonFlag(cmd)
	return cmd
}

func printSalvaged(w io.Writer, r salvageResult) {
	for _, f := range r.Losses {
		fmt.Fprintln(w, f)
	}
	fmt.Fprintf(w, "Saved %s, as of commit %d, to %s.\n", contents(r.Content), r.Commit, r.Output)
	if len(r.Losses) == 0 {
		fmt.Fprintln(w, "Nothing was lost.")
	} else {
		fmt.Fprintln(w, "What is listed above was lost or is uncertain.")
	}
}
