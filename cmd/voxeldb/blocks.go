package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
)

func blocksCommand() *cobra.Command {
	var all bool
	var dimension string
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "blocks WORLD [--json]",
		Short: "Count a world's blocks by type",
		Long:  "Count a world's blocks by type, without air, and the components on its cells.",
		Example: `  voxeldb blocks world.db
  voxeldb blocks world.db --json | jq '.types[] | select(.name == "stone").count'`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			counts, err := queryWorld(cmd, args[0], "Counting", func(w access.World, progress store.Progress) (*inspect.BlockCounts, error) {
				return chosenCells(cmd, past.of(w), dimension).Blocks(cmd.Context(), all, progress)
			})
			if err != nil {
				return err
			}
			return report(cmd, counts, printBlocks)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "also list the named types that no cell has")
	cmd.Flags().StringVar(&dimension, "dimension", "", "count only the dimension called `NAME`, instead of all")
	past = asOfFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func printBlocks(w io.Writer, c *inspect.BlockCounts) {
	commonest := func(a, b inspect.TypeCount) int { return cmp.Compare(b.Count, a.Count) }
	if types := slices.SortedStableFunc(slices.Values(c.Types), commonest); len(types) > 0 {
		width := max(len(grouped(types[0].Count)), len("COUNT"))
		fmt.Fprintf(w, "%*s  %5s  %s\n", width, "COUNT", "ID", "NAME")
		for _, t := range types {
			fmt.Fprintf(w, "%*s  %5d  %s\n", width, grouped(t.Count), t.ID, cmp.Or(printable(t.Name), "-"))
		}
	}
	fmt.Fprintf(w, "%s, %s, %s\n", counted(c.Blocks, "block"), counted(int64(len(c.Types)), "type"), counted(c.Components, "component"))
}
