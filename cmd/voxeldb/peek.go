package main

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func peekCommand() *cobra.Command {
	var at voxel.Pos
	var dimension string
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "peek WORLD --at X,Y,Z [--json]",
		Short: "Show one cell",
		Long:  "Show one cell: its block, light, meta and components, and the surface of its column.",
		Example: `  voxeldb peek world.db --at -5,3,2
  voxeldb peek world.db --at -5,3,2 --dimension nether
  voxeldb peek world.db --at -5,3,2 --as-of 2h
  voxeldb peek world.db --at 10,64,10 --json | jq .components`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			cell, err := queryWorld(cmd, args[0], "Reading", func(w access.World, _ store.Progress) (*inspect.Cell, error) {
				return chosenCells(cmd, past.of(w), dimension).Peek(cmd.Context(), at)
			})
			if err != nil {
				return err
			}
			return report(cmd, cell, printCell)
		},
	}
	positionFlag(cmd, &at, "at", "the cell's position; y is up")
	dimensionFlag(cmd, &dimension)
	past = asOfFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func printCell(w io.Writer, c *inspect.Cell) {
	place := coordinates(c.At)
	if !c.InWorld {
		place += " (outside the world)"
	} else if !c.Stored {
		place += " (no chunk is stored here)"
	}
	fmt.Fprintf(w, "At\t%s\n", place)
	fmt.Fprintf(w, "Block\t%s\n", blockLabel(c.ID, c.Name))
	fmt.Fprintf(w, "Meta\t%d\nSunlight\t%d\nBlock light\t%d\n", c.Meta, c.Sunlight, c.Blocklight)
	if c.Surface != nil {
		fmt.Fprintf(w, "Surface\t%s at y %d\n", blockLabel(c.Surface.ID, c.Surface.Name), c.Surface.Y)
	} else if c.SurfaceError != "" {
		fmt.Fprintf(w, "Surface\tunknown: %s\n", c.SurfaceError)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		fmt.Fprintf(w, "Component\t%s: %s\n", printable(name), escapeControls(string(c.Components[name])))
	}
	if len(c.NotKept) > 0 {
		fmt.Fprintf(w, "Not kept\tany component named %s\n", quotedList(c.NotKept))
	}
}
