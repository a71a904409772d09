package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func copyCommand() *cobra.Command {
	var corners func() *voxel.Box
	var output, dimension string
	var opts store.WriteOptions
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "copy WORLD --from X,Y,Z --to X,Y,Z -o SCHEMATIC",
		Short: "Save a box as a schematic file",
		Long: `Save the cells of a box, with their components and the names of their blocks, for
"voxeldb paste". The corners are inclusive and may come in any order.

A schematic is a small world with the box at its origin, so "voxeldb render",
"blocks" and "verify" read it too.`,
		Example: `  voxeldb copy world.db --from 0,60,0 --to 15,75,9 -o house.vxs`,
		Args:    arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(cmd.Context(), output, opts.Overwrite, args[0]); err != nil {
				return err
			}
			var left mccolumn.BoxCounts
			size, err := withProgress(cmd, "Copying", func(progress store.Progress) (voxel.Pos, error) {
				c, err := copyBox(cmd, args[0], past, dimension, *corners(), &left)
				if err != nil {
					return voxel.Pos{}, err
				}
				opts.Progress = progress
				return c.Size(), c.Save(cmd.Context(), output, &opts)
			})
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Copied %d×%d×%d cells to %s.\n", size.X, size.Y, size.Z, output)
			if n := left.Inside + left.Partly; n > 0 {
				text += fmt.Sprintf("Left behind %s of whole chunks, such as biomes and entities, which a schematic does not hold.\n", counted(n, "component"))
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	corners = boxFlags(cmd, "the box to copy")
	require(cmd, "from", "to")
	outputFlag(cmd, &output, "the schematic to write")
	dimensionFlag(cmd, &dimension)
	past = wholeAsOfFlags(cmd)
	forceFlag(cmd, &opts.Overwrite)
	return cmd
}

// copyBox copies b, and counts in left the components of whole chunks, which it does not copy.
func copyBox(cmd *cobra.Command, path string, past *pastFlags, dimension string, b voxel.Box, left *mccolumn.BoxCounts) (*store.Clipboard, error) {
	part := access.Part{Dimension: new(inspect.Exact(dimension)), Box: &b, NoRecords: true}
	return readPart(cmd, path, past, part, func(w *store.World) (c *store.Clipboard, err error) {
		err = w.View(func(tx *store.Tx) error {
			if c, err = tx.Copy(b); err == nil {
				*left, err = mccolumn.Count(tx, b)
			}
			return err
		})
		return c, err
	})
}
