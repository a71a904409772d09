package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
)

func pasteCommand() *cobra.Command {
	var by access.Author
	var mirror store.Orientation
	var opts access.Placement
	cmd := &cobra.Command{
		Use:   "paste WORLD SCHEMATIC --at X,Y,Z",
		Short: "Write a schematic file into a world",
		Long: `Write a file from "voxeldb copy" into a world, in one transaction. Blocks are matched
by name, names that the world lacks are added, and unnamed ids are kept.

The box is mirrored, then turned, and then placed with its lowest corner at --at.
Blocks such as stairs keep their own facing, since only the game knows how that is stored.`,
		Example: `  voxeldb paste world.db house.vxs --at 100,64,-20
  voxeldb paste world.db house.vxs --at 0,64,0 --turn 90 --mirror x --skip-air`,
		Args: arguments("WORLD", "SCHEMATIC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			world, schematic := args[0], args[1]
			if err := stage.CheckApart(world, schematic); err != nil {
				return err
			}
			opts.Orientation.MirrorX, opts.Orientation.MirrorZ = mirror.MirrorX, mirror.MirrorZ
			edited, err := withProgress(cmd, "Pasting", func(store.Progress) (access.Edited, error) {
				return editContent(cmd, world, func(w access.Editor) (access.Edited, error) { return w.Paste(cmd.Context(), by, schematic, opts) })
			})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Pasted %d×%d×%d cells at %d,%d,%d; the world is at commit %d.\n",
				edited.Size.X, edited.Size.Y, edited.Size.Z, opts.At.X, opts.At.Y, opts.At.Z, edited.Commit)
			return err
		},
	}
	positionFlag(cmd, &opts.At, "at", "where the lowest corner goes; y is up")
	cmd.Flags().Var(parsed[int]{&opts.Orientation.Turns, "DEGREES", quarterTurns}, "turn", "turn clockwise, seen from above, by a multiple of 90: +x to +z")
	cmd.Flags().Var(parsed[store.Orientation]{&mirror, "x|z", mirrored}, "mirror", "reverse that axis")
	cmd.Flags().BoolVar(&opts.SkipAir, "skip-air", false, "leave the world as it is where the schematic has air")
	authorFlags(cmd, &by)
	return cmd
}

func quarterTurns(text string) (int, error) {
	degrees, err := strconv.Atoi(text)
	if err != nil || degrees%90 != 0 {
		return 0, errors.New("it must be a multiple of 90, such as 90, 180 or -90")
	}
	return degrees / 90, nil
}

func mirrored(axis string) (store.Orientation, error) {
	if axis != "x" && axis != "z" {
		return store.Orientation{}, errors.New("it must be x or z")
	}
	return store.Orientation{MirrorX: axis == "x", MirrorZ: axis == "z"}, nil
}
