package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/store"
)

type backupResult struct {
	Output    string `json:"output"`
	Commit    uint64 `json:"commit"`
	FileBytes int64  `json:"fileBytes"`
}

func backupCommand() *cobra.Command {
	var output string
	var force bool
	cmd := &cobra.Command{
		Use:   "backup WORLD -o copy.db",
		Short: "Copy a world into a new, compact file",
		Long: `Copy a world into a new, compact file, which is an ordinary world. The file
appears only once it is whole, read back and on disk.`,
		Example: `  voxeldb backup world.db -o copy.db
  voxeldb backup world.db -o nightly.db --force`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(output, force, args[0]); err != nil {
				return err
			}
			commit, err := readWithProgress(cmd, args[0], "Copying", func(w *store.World, progress store.Progress) (uint64, error) {
				return w.CopyTo(cmd.Context(), output, &store.WriteOptions{Overwrite: force, Progress: progress})
			})
			if err != nil {
				return err
			}
			file, err := os.Stat(output)
			if err != nil {
				return err
			}
			return report(cmd, backupResult{output, commit, file.Size()}, func(w io.Writer, r backupResult) {
				fmt.Fprintf(w, "Copied commit %d of %s to %s (%s).\n", r.Commit, args[0], r.Output, byteSize(r.FileBytes))
			})
		},
	}
	outputFlag(cmd, &output, "the world file to write")
	forceFlag(cmd, &force)
	jsonFlag(cmd)
	return cmd
}
