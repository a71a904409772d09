package main

import (
	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/voxel"
)

func trimCommand() *cobra.Command {
	var box func() *voxel.Box
	var opts migrate.Options
	cmd := &cobra.Command{
		Use:   "trim WORLD --from X,Y,Z --to X,Y,Z [--dry-run] [-o FILE]",
		Short: "Delete everything outside a box",
		Long: `Delete every cell outside a box, with its components. The corners are inclusive and
may come in any order. Records stay.` + rewriteHelp + originalHelp,
		Example: `  voxeldb trim world.db --from -512,-64,-512 --to 511,319,511 --dry-run
  voxeldb trim world.db --from -512,-64,-512 --to 511,319,511 --discard-original
  voxeldb trim world.db --from 0,0,0 --to 63,255,63 -o spawn.db`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return applySteps(cmd, args[0], "Trimming", opts, migrate.Trim(*box()))
		},
	}
	box = boxFlags(cmd, "the box to keep")
	require(cmd, "from", "to")
	rewriteFlags(cmd, &opts, true)
	return cmd
}
