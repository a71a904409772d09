package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func pokeCommand() *cobra.Command {
	var at voxel.Pos
	var block string
	var by access.Author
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
			edited, err := editContent(cmd, args[0], func(w access.Editor) (access.Edited, error) { return w.Poke(cmd.Context(), by, at, block) })
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Set %d,%d,%d to %s; the world is at commit %d.\n", at.X, at.Y, at.Z, block, edited.Commit)
			return err
		},
	}
	positionFlag(cmd, &at, "at", "the cell's position; y is up")
	blockFlag(cmd, &block)
	authorFlags(cmd, &by)
	return cmd
}

func fillCommand() *cobra.Command {
	var corners func() *voxel.Box
	var block string
	var by access.Author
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
			edited, err := withProgress(cmd, "Filling", func(store.Progress) (access.Edited, error) {
				return editContent(cmd, args[0], func(w access.Editor) (access.Edited, error) { return w.Fill(cmd.Context(), by, box, block) })
			})
			if err != nil {
				return err
			}
			size := box.Size()
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Filled %d×%d×%d cells with %s; the world is at commit %d.\n",
				uint(size.X), uint(size.Y), uint(size.Z), block, edited.Commit)
			return err
		},
	}
	corners = boxFlags(cmd, "the box to fill")
	require(cmd, "from", "to")
	blockFlag(cmd, &block)
	authorFlags(cmd, &by)
	return cmd
}
