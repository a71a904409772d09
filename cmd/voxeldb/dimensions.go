package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

type dimensionList struct {
	Commit     uint64              `json:"commit"`
	Dimensions []inspect.Dimension `json:"dimensions"`
}

type dimensionChange struct {
	Action string `json:"action"`
	Name   string `json:"name"`
	To     string `json:"to,omitempty"` // the new name
	Commit uint64 `json:"commit"`
}

type dimensionsFlags struct {
	shape func() schema.Shape
	force bool
}

func dimensionsCommand() *cobra.Command {
	var f dimensionsFlags
	cmd := &cobra.Command{
		Use:   "dimensions WORLD [add NAME | rename OLD NEW | drop NAME]",
		Short: "List, add, rename or drop a world's dimensions",
		Long: `List, add, rename or drop a world's dimensions. Each has its own shape, cells and
components, and all share the block table and the records. The main one has the
name "", and cannot be renamed or dropped.

A new dimension is unbounded unless --size or --height says otherwise, as for
"voxeldb create". The first raises the world to format 2 for good, so upgrade the
programs that open it first.

Dropping cannot be undone, so a dimension that has chunks takes --force.`,
		Example: `  voxeldb dimensions world.db
  voxeldb dimensions world.db add nether --size 1024 --height 0:128
  voxeldb dimensions world.db rename nether underworld
  voxeldb dimensions world.db drop end --force`,
		Args: f.checkArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return listDimensions(cmd, args[0])
			}
			return f.change(cmd, args[0], args[1], args[2:])
		},
	}
	f.shape = shapeFlags(cmd)
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "drop a dimension even if it has chunks")
	jsonFlag(cmd)
	return cmd
}

func (f *dimensionsFlags) checkArguments(cmd *cobra.Command, args []string) error {
	names, action := []string{"WORLD"}, ""
	if len(args) > 1 {
		switch action = args[1]; action {
		case "add", "drop":
			names = append(names, action, "NAME")
		case "rename":
			names = append(names, action, "OLD", "NEW")
		default:
			return fmt.Errorf("after WORLD comes add, rename or drop, not %q", action)
		}
	}
	switch {
	case action != "add" && (cmd.Flags().Changed("size") || cmd.Flags().Changed("height")):
		return errors.New(`--size and --height go with add; "voxeldb migrate --dimension" changes a shape`)
	case action != "drop" && f.force:
		return errors.New("--force goes with drop")
	}
	return arguments(names...)(cmd, args)
}

func listDimensions(cmd *cobra.Command, path string) error {
	s, err := queryWorld(cmd, path, "Reading", func(w access.World, _ store.Progress) (*inspect.Summary, error) {
		return w.Info(cmd.Context())
	})
	if err != nil {
		return err
	}
	return report(cmd, dimensionList{s.Commit, s.Dimensions}, func(w io.Writer, l dimensionList) { printDimensions(w, l.Dimensions) })
}

func printDimensions(w io.Writer, dimensions []inspect.Dimension) {
	fmt.Fprintln(w, "DIMENSION\tCHUNKS\tEXTENT\tSHAPE")
	for _, d := range dimensions {
		extent := "-"
		if d.Extent != nil {
			extent = coordinates(d.Extent.From) + " to " + coordinates(d.Extent.To)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%v\n", cmp.Or(printable(d.Name), `"" (main)`), grouped(d.Chunks), extent, schema.Shape(d.Shape))
	}
}

func (f *dimensionsFlags) change(cmd *cobra.Command, path, action string, names []string) (err error) {
	c := dimensionChange{Action: action, Name: names[0]}
	var done string
	c.Commit, err = editWorld(cmd.Context(), path, func(w *store.World) error {
		switch err := cmd.Context().Err(); {
		case err != nil:
			return err
		case action == "add":
			done = fmt.Sprintf("Added dimension %q (%v)", c.Name, f.shape())
			return addDimension(w, c.Name, f.shape())
		case action == "rename":
			c.To = names[1]
			done = fmt.Sprintf("Renamed dimension %q to %q", c.Name, c.To)
			return w.RenameDimension(c.Name, c.To)
		}
		done = fmt.Sprintf("Dropped dimension %q", c.Name)
		return f.drop(cmd.Context(), w, c.Name)
	})
	if err != nil {
		return err
	}
	return report(cmd, c, func(w io.Writer, c dimensionChange) {
		fmt.Fprintf(w, "%s; the world is at commit %d.\n", done, c.Commit)
	})
}

func addDimension(w *store.World, name string, shape schema.Shape) error {
	names, err := w.Dimensions()
	if err != nil {
		return err
	}
	if slices.Contains(names, name) {
		return fmt.Errorf("%s: dimension %q already exists", w.Path(), name)
	}
	_, err = w.Dimension(name, &store.DimensionOptions{Shape: shape})
	return err
}

func (f *dimensionsFlags) drop(ctx context.Context, w *store.World, name string) error {
	if !f.force {
		err := w.View(func(tx *store.Tx) error {
			d, err := inspect.Measure(ctx, tx, name)
			if d.Chunks > 0 {
				return fmt.Errorf("%s: dimension %q has %s; add --force to drop it for good", w.Path(), name, counted(d.Chunks, "chunk"))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return w.DropDimension(name)
}
