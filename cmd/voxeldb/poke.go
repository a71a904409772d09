package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func pokeCommand() *cobra.Command {
	var at voxel.Pos
	var block string
	cmd := &cobra.Command{
		Use:   "poke WORLD --at X,Y,Z --block NAME|ID",
		Short: "Set one cell",
		Long: `Set one cell to a block, unlit and with meta 0. If that changes its block, its
components go. "voxeldb apply" sets light, meta and components, and names new blocks.`,
		Example: `  voxeldb poke world.db --at -5,3,2 --block stone
  voxeldb poke world.db --at 0,64,0 --block 7
  voxeldb poke world.db --at 0,64,0 --block air`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			commit, err := setBlock(cmd.Context(), args[0], block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Poke(at, cell) })
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Set %d,%d,%d to %s; the world is at commit %d.\n", at.X, at.Y, at.Z, block, commit)
			return err
		},
	}
	positionFlag(cmd, &at, "at", "the cell's position; y is up")
	blockFlag(cmd, &block)
	return cmd
}
