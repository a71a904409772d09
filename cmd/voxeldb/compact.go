package main

import (
	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/migrate"
)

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
