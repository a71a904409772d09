package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

func createCommand() *cobra.Command {
	var chosenShape func() schema.Shape
	var force bool
	cmd := &cobra.Command{
		Use:   "create WORLD [--size small|2048|2048x4096] [--height MIN:MAX]",
		Short: "Make an empty world",
		Long: `Make an empty world. It is unbounded on every axis unless you say otherwise.

With --size, x and z wrap around at a multiple of 256; 0 leaves an axis unbounded.
A number leaves the height unbounded. The presets have the height 0:1024:

  tiny 1024    small 2048    medium 4096    big 8192
  large 16384  verylarge 32768  huge 65536`,
		Example: `  voxeldb create world.db
  voxeldb create world.db --size small
  voxeldb create world.db --size 2048x4096 --height -64:320`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			shape := chosenShape()
			if err := checkOutput(cmd.Context(), args[0], force); err != nil {
				return err
			}
			empty := func(*store.World) error { return nil }
			if err := store.Build(cmd.Context(), args[0], shape, &store.WriteOptions{Overwrite: force}, empty); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Created %s: %v.\n", dburl.Redact(args[0]), shape)
			return err
		},
	}
	chosenShape = shapeFlags(cmd)
	forceFlag(cmd, &force)
	return cmd
}

// shapeFlags adds --size and --height, and returns a function that gives their shape.
func shapeFlags(cmd *cobra.Command) func() schema.Shape {
	var shape, height schema.Shape
	cmd.Flags().Var(parsed[schema.Shape]{&shape, "SIZE", parseSize}, "size", "where x and z wrap: a preset, N or NxM")
	cmd.Flags().Var(parsed[schema.Shape]{&height, "MIN:MAX", parseHeight}, "height",
		`the range of y, where MAX is exclusive: 0:256 allows 0 to 255; or "unbounded"`)
	return func() schema.Shape {
		if cmd.Flags().Changed("height") {
			shape.MinY, shape.MaxY = height.MinY, height.MaxY
		}
		return shape
	}
}

func parseSize(text string) (schema.Shape, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if shape, ok := schema.Preset(strings.NewReplacer("-", "", "_", "", " ", "").Replace(text)); ok || text == "unbounded" {
		return shape, nil
	}
	if !strings.Contains(text, "x") {
		text += "x" + text
	}
	x, z, err := parsePair(text, "x")
	if err != nil {
		return schema.Shape{}, errors.New("expected tiny, small, medium, big, large, verylarge, huge, or a size like 2048 or 2048x4096")
	}
	shape := schema.Shape{SizeX: x, SizeZ: z}
	return shape, shape.Validate()
}

func parseHeight(text string) (schema.Shape, error) {
	if strings.EqualFold(text, "unbounded") {
		return schema.Shape{}, nil
	}
	low, high, err := parsePair(text, ":")
	if err != nil || low >= high {
		return schema.Shape{}, errors.New("expected MIN:MAX, like 0:256 or -64:320, where MAX is exclusive and above MIN")
	}
	shape := schema.Shape{MinY: low, MaxY: high}
	return shape, shape.Validate()
}

func parsePair(text, separator string) (a, b int, err error) {
	first, second, _ := strings.Cut(text, separator)
	a, errA := strconv.Atoi(strings.TrimSpace(first))
	b, errB := strconv.Atoi(strings.TrimSpace(second))
	return a, b, cmp.Or(errA, errB)
}
