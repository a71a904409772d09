package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

func verifyCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "verify WORLD [--all] [--json]",
		Short: "Check a whole world for damage",
		Long: `Check a world's pages, checksums, journal and index, and its components and
heightmaps against its cells. It lists what is damaged, and never writes. The
exit code is 1 if anything is.`,
		Example: `  voxeldb verify world.db
  voxeldb verify world.db --all --json | jq '.damage[] | select(.kind == "chunk").chunk'`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := withProgress(cmd, "Verifying", func(progress store.Progress) (*repair.Report, error) {
				o := repair.VerifyOptions{Progress: progress}
				if all {
					o.Limit = -1
				}
				return repair.Verify(cmd.Context(), args[0], &o)
			})
			if err == nil {
				err = report(cmd, found, printVerified)
			}
			if err == nil && found.DamageTotal > 0 {
				err = adviseOnDamage(args[0])
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list all the damage, not only the first 1000 findings")
	jsonFlag(cmd)
	return cmd
}

func adviseOnDamage(world string) error {
	if dburl.Is(world) {
		return fmt.Errorf(`%s is damaged; "voxeldb restore" brings back the world, or a box of it, from a backup`, dburl.Redact(world))
	}
	return fmt.Errorf(`%s is damaged; "voxeldb salvage" copies what is intact to a new world`, world)
}

func printVerified(w io.Writer, r *repair.Report) {
	for _, f := range r.Damage {
		fmt.Fprintln(w, f)
	}
	if more := r.DamageTotal - int64(len(r.Damage)); more > 0 {
		fmt.Fprintf(w, "And %s more; --all lists them.\n", grouped(more))
	}
	if r.DamageTotal == 0 {
		fmt.Fprintf(w, "No damage. Commit %d has %s.\n", r.Commit, contents(r.Content))
	} else {
		fmt.Fprintf(w, "Found %s. Intact are %s.\n", counted(r.DamageTotal, "problem"), contents(r.Content))
	}
}

func contents(c repair.Content) string {
	return fmt.Sprintf("%s, %s, %s and %s", counted(c.Chunks, "chunk"), counted(c.Components, "component"),
		counted(c.Records, "record"), counted(c.BlockTypes, "block type"))
}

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
			if err := checkOutput(cmd.Context(), output, force, args[0]); err != nil {
				return err
			}
			result, err := withProgress(cmd, "Salvaging", func(progress store.Progress) (*repair.Result, error) {
				return repair.Salvage(cmd.Context(), args[0], output, &repair.SalvageOptions{Overwrite: force, Progress: progress})
			})
			if err != nil {
				return err
			}
			return report(cmd, salvageResult{dburl.Redact(output), result}, printSalvaged)
		},
	}
	outputFlag(cmd, &output, "the world file to write")
	worldFlags(cmd, "output")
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
