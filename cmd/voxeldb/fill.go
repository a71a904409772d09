package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func fillCommand() *cobra.Command {
	var corners func() *voxel.Box
	var block string
	cmd := &cobra.Command{
		Use:   "fill WORLD --from X,Y,Z --to X,Y,Z --block NAME|ID",
		Short: "Set every cell of a box",
		Long: `Set every cell of a box, in one transaction. The corners are inclusive and may
come in any order. Cells whose block changes lose their components.

A box that reaches outside the world is refused whole. To cross the seam of a
wrapped world, go below 0 or beyond its size.`,
		Example: `  voxeldb fill world.db --from -8,0,-8 --to 7,0,7 --block grass
  voxeldb fill world.db --from 0,1,0 --to 9,20,9 --block air`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			box := *corners()
			commit, err := withProgress(cmd, "Filling", func(store.Progress) (uint64, error) {
				return setBlock(cmd.Context(), args[0], block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Fill(box, cell) })
			})
			if err != nil {
				return err
			}
			size := box.Size()
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Filled %d×%d×%d cells with %s; the world is at commit %d.\n",
				uint(size.X), uint(size.Y), uint(size.Z), block, commit)
			return err
		},
	}
	corners = boxFlags(cmd, "the box to fill")
	require(cmd, "from", "to")
	blockFlag(cmd, &block)
	return cmd
}
