package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/formats"
	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func exportCommand() *cobra.Command {
	var format *formats.Format
	var box func() *voxel.Box
	var dimension string
	var opts migrate.ExportOptions
	var past *pastFlags
	cmd := &cobra.Command{
		Use:   "export WORLD DEST --format anvil|chunkstories|hytopia [--from X,Y,Z --to X,Y,Z]",
		Short: "Write a world in another system's format",
		Long: `Write a world in another system's format, and report what that cannot hold.
DEST appears only once it is whole. It is one of these:

  anvil         a save of Minecraft Java 1.18 or later, with every dimension
  chunkstories  a Chunk Stories world's folder
  hytopia       a HYTOPIA map's JSON file

With --dimension, only that dimension is written. With --from and --to, only that
box of one dimension is. The corners are inclusive and may come in any order.`,
		Example: `  voxeldb export world.db map.json --format hytopia
  voxeldb export world.db spawn.json --format hytopia --from -64,0,-64 --to 63,99,63
  voxeldb export world.db worlds/mine --format chunkstories
  voxeldb export world.db saves/Edited --format anvil`,
		Args:    arguments("WORLD", "DEST"),
		PreRunE: func(_ *cobra.Command, args []string) error { return formats.CheckDest(args[1]) },
		RunE: func(cmd *cobra.Command, args []string) error {
			world, dest := args[0], args[1]
			opts.Box, opts.OneDimension = box(), cmd.Flags().Changed("dimension")
			part := access.Part{Dimension: new(inspect.Exact(dimension)), Box: opts.Box}
			if format.HoldsDimensions && opts.Box == nil && !opts.OneDimension {
				part = access.Part{}
			}
			if err := checkOutput(cmd.Context(), dest, opts.Overwrite, world); err != nil {
				return err
			}
			result, err := withProgress(cmd, "Exporting", func(progress store.Progress) (*migrate.Report, error) {
				opts.Progress = progress
				return readPart(cmd, world, past, part, func(w *store.World) (*migrate.Report, error) {
					return format.Export(cmd.Context(), w, dest, &opts)
				})
			})
			if err != nil {
				return suggestForce(err)
			}
			return report(cmd, result, func(w io.Writer, r *migrate.Report) {
				printInterchange(w, fmt.Sprintf("Exported %s as %s", dest, r.Format), "Left behind", r)
			})
		},
	}
	cmd.Flags().Var(parsed[*formats.Format]{&format, "NAME", formats.Named}, "format", "anvil, chunkstories or hytopia")
	require(cmd, "format")
	box = boxFlags(cmd, "the box to export")
	dimensionFlag(cmd, &dimension)
	past = wholeAsOfFlags(cmd)
	cmd.Flags().BoolVarP(&opts.Overwrite, "force", "f", false, "replace DEST if it exists")
	jsonFlag(cmd)
	return cmd
}

// suggestForce adds advice about --force to the error for a folder that exists.
// For a file, [checkOutput] has already given it.
func suggestForce(err error) error {
	//nolint:errorlint // errors that only match ErrExist are those that --force does not get around
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Err == fs.ErrExist {
		return fmt.Errorf("%w; add --force to replace it", err)
	}
	return err
}
