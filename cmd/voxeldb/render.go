package main

import (
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

type renderResult struct {
	Output string  `json:"output"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"`
	From   []int   `json:"from"` // the x and z of the first column; nil if the world has no surface
	To     []int   `json:"to"`   // the x and z of the last column
}

func renderCommand() *cobra.Command {
	var from, to voxel.Pos
	var view access.View
	var output, dimension string
	var force bool
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "render WORLD -o map.png [--from X,Z --to X,Z] [--scale N] [--below Y]",
		Short: "Draw a shaded top-down map",
		Long: `Draw a shaded top-down map as a PNG. X runs to the right and z downwards, and
columns without a surface are transparent. Invisible blocks are left out, and at a
scale of 1/2 or more, water is shaded by its depth.

By default the map shows all that has a surface, magnified if it is small and
reduced if it is large. A pixel that covers several columns shows the highest.

--below draws caves, rooms and the nether: in each column, the first floor under
that height with room for a player. The height may be inside rock or a roof.
Columns that are solid all the way down are dark.`,
		Example: `  voxeldb render world.db -o map.png
  voxeldb render world.db -o spawn.png --from -64,-64 --to 63,63 --scale 8
  voxeldb render world.db -o far.png --scale 1/16
  voxeldb render world.db -o nether.png --dimension nether --below 100`,
		Args: arguments("WORLD"),
		PreRunE: func(*cobra.Command, []string) error {
			switch strings.ToLower(filepath.Ext(output)) {
			case ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".db":
				return fmt.Errorf("the map is a PNG, so %s would mislead; end the name in .png", output)
			}
			if output == "-" {
				return errors.New("the map cannot go to standard output; name a file")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("from") {
				view.Box = new(voxel.Span(from, to))
			}
			if err := checkOutput(cmd.Context(), output, force, args[0]); err != nil {
				return err
			}
			m, err := queryWorld(cmd, args[0], "Drawing", func(w access.World, progress store.Progress) (m *store.Map, err error) {
				err = stage.WriteFile(output, force, func(file io.Writer) error {
					if m, err = chosenCells(cmd, past.of(w), dimension).Render(cmd.Context(), view, progress); err != nil {
						return err
					}
					return png.Encode(cancelWriter{cmd.Context(), file}, m.Image)
				})
				return m, err
			})
			if err != nil {
				return err
			}
			return report(cmd, describeMap(output, m), printRender)
		},
	}
	outputFlag(cmd, &output, "the PNG file to write")
	cmd.Flags().Var(parsed[voxel.Pos]{&from, "X,Z", parseColumn}, "from", "one corner; the y of an X,Y,Z is ignored")
	cmd.Flags().Var(parsed[voxel.Pos]{&to, "X,Z", parseColumn}, "to", "the opposite corner, inclusive")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.Flags().Var(parsed[float64]{&view.Scale, "N", parseScale}, "scale", "pixels per block: 4 magnifies, 1/4 or 0.25 reduces")
	cmd.Flags().Var(optional(&view.Below, "Y", parseBelow), "below", "draw the floors under this height, instead of the surface")
	dimensionFlag(cmd, &dimension)
	forceFlag(cmd, &force)
	past = asOfFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func parseColumn(text string) (voxel.Pos, error) {
	v, err := edits.Coordinates(text)
	if err != nil {
		return voxel.Pos{}, err
	}
	if len(v) != 2 && len(v) != 3 {
		return voxel.Pos{}, errors.New("expected X,Z or X,Y,Z")
	}
	return voxel.At(v[0], 0, v[len(v)-1]), nil
}

func parseBelow(text string) (int, error) {
	v, err := edits.Coordinates(text)
	if err != nil || len(v) != 1 {
		return 0, errors.New("expected a height, like 64 or -20")
	}
	return v[0], nil
}

func parseScale(text string) (float64, error) {
	number, inverse := strings.CutPrefix(strings.TrimSpace(text), "1/")
	scale, err := strconv.ParseFloat(number, 64)
	if inverse {
		scale = 1 / scale
	}
	if err != nil || !(scale > 0) || math.IsInf(scale, 0) {
		return 0, errors.New("expected a positive number of pixels per block, like 4, 0.25 or 1/16")
	}
	return scale, nil
}

func describeMap(output string, m *store.Map) renderResult {
	r := renderResult{Output: output, Width: m.Image.Rect.Dx(), Height: m.Image.Rect.Dy(), Scale: m.Scale}
	if !m.Box.Empty() {
		r.From, r.To = []int{m.Box.Min.X, m.Box.Min.Z}, []int{m.Box.Max.X - 1, m.Box.Max.Z - 1}
	}
	return r
}

func printRender(w io.Writer, r renderResult) {
	if r.From == nil {
		fmt.Fprintf(w, "Wrote %s, which is blank: the world has no surface.\n", r.Output)
		return
	}
	scale := counted(int64(r.Scale), "pixel") + " per block"
	if r.Scale < 1 {
		scale = counted(int64(math.Round(1/r.Scale)), "block") + " per pixel"
	}
	fmt.Fprintf(w, "Wrote %s: %d×%d pixels, x %d to %d, z %d to %d, %s.\n",
		r.Output, r.Width, r.Height, r.From[0], r.To[0], r.From[1], r.To[1], scale)
}
