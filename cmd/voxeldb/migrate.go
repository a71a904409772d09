package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/steps"
	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/migrate"
)

func migrateCommand() *cobra.Command {
	var request steps.Request
	var dimension string
	var opts migrate.Options
	cmd := &cobra.Command{
		Use:   "migrate WORLD [STEP FLAGS] [--dry-run] [-o FILE]",
		Short: "Change a world's blocks, data or shape",
		Long: `With no step flags, check a world's file format and list the migrations that its
game has applied. Otherwise change the world: all of the steps land, or none.

Steps run in the order in which their flags are listed below, and those up to
--drop-records may be repeated. A block is a name or an id. Cells are cropped, then
translated, then wrapped into the new shape; if any would fall outside it or on each
other, that is refused with a count.

Changes of blocks, components and records cover every dimension. Cropping, moving and
reshaping are for the main one, or the one that --dimension names.` + rewriteHelp + originalHelp,
		Example: `  voxeldb migrate world.db
  voxeldb migrate world.db --rename rock=stone --merge cobble=stone --surface fern=false
  voxeldb migrate world.db --remap 7=9 --remap 9=7 --dry-run
  voxeldb migrate world.db --merge 'minecraft:oak_log[axis=x]=minecraft:oak_log[axis=y]'
  voxeldb migrate world.db --translate 0,64,0 --size 4096 --height 0:384 -o wrapped.db`,
		Args: arguments("WORLD"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Empty() {
				return upgrade(cmd, args[0], opts)
			}
			planned, err := readDimension(cmd.Context(), args[0], dimension, request.Steps)
			if err != nil {
				return err
			}
			return applySteps(cmd, args[0], "Migrating", opts, planned...)
		},
	}
	flags := cmd.Flags()
	flags.Var(repeated(&request.Renames, "OLD=NEW", steps.ParsePair), "rename", "rename a block; the old name still resolves")
	flags.Var(repeated(&request.Surfaces, "NAME=true|false", steps.ParseSurface), "surface", "say whether heightmaps count a block; a name without properties means all of its states")
	flags.Var(repeated(&request.Merges, "A=B", steps.ParsePair), "merge", "turn every block A into B; merges run one after another")
	flags.Var(repeated(&request.Remaps, "A=B", steps.ParsePair), "remap", "give block A the id of B; remaps run all at once, so two can swap")
	flags.Var(repeated(&request.DropComponents, "NAME", notEmpty), "drop-component", "delete every component of this name")
	flags.Var(repeated(&request.DropRecords, "PREFIX", notEmpty), "drop-records", "delete every record whose key starts with this")
	crop := boxFlags(cmd, "the box to crop to")
	flags.Var(optional(&request.Offset, "X,Y,Z", edits.Position), "translate", "move every cell by this much")
	flags.Var(optional(&request.Size, "SIZE", parseSize), "size", `where x and z wrap: N, NxM, "unbounded", or a preset, which also has the height 0:1024`)
	flags.Var(optional(&request.Height, "MIN:MAX", parseHeight), "height", `the range of y, where MAX is exclusive; or "unbounded"`)
	flags.BoolVar(&request.AllowLoss, "allow-loss", false, "drop what falls outside the new shape or on another block")
	flags.StringVar(&dimension, "dimension", "", "crop, move, reshape or drop components only in the dimension called `NAME`")
	rewriteFlags(cmd, &opts, true)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if request.Crop = crop(); request.AllowLoss && !request.Reshapes() {
			return errors.New("--allow-loss goes with --size, --height or --translate")
		}
		switch request.OneDimension = flags.Changed("dimension"); {
		case request.OneDimension && request.ChangesShared():
			return errors.New("--dimension cannot limit a change of blocks or records, which all dimensions share; make it in a run of its own")
		case request.OneDimension && request.Empty():
			return errors.New("--dimension goes with --from and --to, --translate, --size, --height or --drop-component")
		}
		return nil
	}
	return cmd
}

func upgrade(cmd *cobra.Command, path string, opts migrate.Options) error {
	result, err := rewriteWorld(cmd, path, "Upgrading", opts, migrate.Upgrade)
	if err != nil {
		return err
	}
	world := cmp.Or(opts.Output, path)
	if result.DryRun {
		world = path // nothing was written
	}
	applied, err := readWorld(cmd.Context(), world, migrate.Applied)
	if err != nil {
		return err
	}
	result.Migrations = append([]string{}, applied...)
	return report(cmd, result, printUpgrade)
}

func printUpgrade(w io.Writer, r rewriteResult) {
	if r.Rewritten {
		printRewrite(w, r)
	} else {
		fmt.Fprintf(w, "%s needs no upgrade, so nothing was written.\n", r.Output)
	}
	if r.Migrations != nil {
		fmt.Fprintf(w, "It has had %s.\n", counted(int64(len(r.Migrations)), "migration"))
	}
	for i, name := range r.Migrations {
		fmt.Fprintf(w, "  %d\t%s\n", i+1, printable(name))
	}
}
