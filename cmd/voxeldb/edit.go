package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/edits"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func pokeCommand() *cobra.Command {
	var at voxel.Pos
	var block, dimension string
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
			commit, err := setBlock(cmd.Context(), args[0], dimension, block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Poke(at, cell) })
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Set %d,%d,%d to %s; the world is at commit %d.\n", at.X, at.Y, at.Z, block, commit)
			return err
		},
	}
	positionFlag(cmd, &at, "at", "the cell's position; y is up")
	blockFlag(cmd, &block)
	dimensionFlag(cmd, &dimension)
	return cmd
}

func fillCommand() *cobra.Command {
	var corners func() *voxel.Box
	var block, dimension string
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
				return setBlock(cmd.Context(), args[0], dimension, block, func(tx *store.Tx, cell voxel.Cell) error { return tx.Fill(box, cell) })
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
	dimensionFlag(cmd, &dimension)
	return cmd
}

// setBlock runs write in one transaction, with an unlit cell of the block that a
// --block flag means.
func setBlock(ctx context.Context, path, dimension, block string, write func(*store.Tx, voxel.Cell) error) (commit uint64, err error) {
	return updateDimension(ctx, path, dimension, func(tx *store.Tx) error {
		table, err := tx.BlockTable()
		if err != nil {
			return err
		}
		id, err := edits.Block(table, block)
		if err != nil {
			return err
		}
		return write(tx, voxel.Block(id))
	})
}
