package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

type restoreResult struct {
	World   string `json:"world"`
	Commit  uint64 `json:"commit"` // the chain's newest commit
	Backups int    `json:"backups"`
	Output  string `json:"output,omitempty"`
	Into    string `json:"into,omitempty"`

	ChunkComponentsLeft      int64 `json:"chunkComponentsLeft,omitzero"`      // as they were, their chunks not being wholly in the box
	ColumnComponentsRestored int64 `json:"columnComponentsRestored,omitzero"` // of Minecraft columns, restored at every height
}

type restoreFlags struct {
	output, into string
	by           access.Author
	source       *string // the chain's dimension; nil for the one of the same name
	box          func() *voxel.Box
	check, force bool
	noHistory    bool
}

func restoreCommand() *cobra.Command {
	var f restoreFlags
	cmd := &cobra.Command{
		Use:   "restore BACKUP... -o WORLD | --into WORLD --from X,Y,Z --to X,Y,Z | --check",
		Short: "Restore a world, or a box of it, from backups",
		Long: `Restore the newest commit of a chain: a full backup or a world file, and any
incremental backups that lead on from it, in any order. One of them may be "-", for
standard input. A chain that is damaged, has a gap or mixes worlds is refused.

With -o, it becomes a new world, which appears only once it has been read back.

With --into, one box of an existing world becomes what it is in the chain, with its
components, in one transaction. Blocks are matched by name.
The box comes from the chain's dimension of the same name, or from --source-dimension.`,
		Example: `  voxeldb restore sunday.vxb monday.vxb -o world.db
  voxeldb restore backups/*.vxb --check
  voxeldb restore sunday.vxb --into world.db --from -20,0,-20 --to 20,99,20
  ssh vault cat world.vxb | voxeldb restore - -o world.db`,
		Args:    chainArguments,
		PreRunE: func(*cobra.Command, []string) error { return f.validate() },
		RunE:    f.run,
	}
	cmd.Flags().VarP(parsed[string]{&f.output, "WORLD", notEmpty}, "output", "o", "the world to make")
	cmd.Flags().Var(parsed[string]{&f.into, "WORLD", notEmpty}, "into", "the world in which to restore a box")
	worldFlags(cmd, "output", "into")
	f.box = boxFlags(cmd, "the box to restore")
	authorFlags(cmd, &f.by)
	cmd.Flags().Var(optional(&f.source, "NAME", anyText), "source-dimension",
		`take the box from this dimension of the chain, where "" is the main one`)
	cmd.Flags().BoolVar(&f.check, "check", false, "read the whole chain, and write nothing")
	cmd.MarkFlagsMutuallyExclusive("output", "into", "check")
	noHistoryFlag(cmd, &f.noHistory)
	forceFlag(cmd, &f.force)
	jsonFlag(cmd)
	return cmd
}

func chainArguments(cmd *cobra.Command, args []string) error {
	switch stdin := slices.Index(args, "-"); {
	case len(args) == 0:
		return errors.New("missing BACKUP")
	case slices.Contains(args, ""):
		return errors.New("a BACKUP is empty")
	case stdin >= 0 && slices.Contains(args[stdin+1:], "-"):
		return errors.New("only one BACKUP can come from standard input")
	case stdin >= 0 && isTerminalInput(cmd.InOrStdin()):
		return errors.New("standard input is a terminal; redirect it, or name a file")
	}
	return nil
}

func (f *restoreFlags) validate() error {
	switch {
	case f.output == "" && f.into == "" && !f.check:
		return errors.New("say what to do: -o for a new world, --into for a box of an existing one, or --check")
	case f.into != "" && f.box() == nil:
		return errors.New("--into needs a box: --from and --to; to replace the whole world, use -o with --force")
	case f.into == "" && f.box() != nil:
		return errors.New("--from and --to go with --into")
	case f.into == "" && f.by.Dimension != "":
		return errors.New("--dimension goes with --into; -o and --check cover every dimension")
	case f.into == "" && f.source != nil:
		return errors.New("--source-dimension goes with --into")
	case f.into == "" && f.by.Actor != "":
		return errors.New("--as goes with --into")
	case f.into != "" && f.noHistory:
		return errors.New("--no-history goes with -o or --check; --into never takes a backup's history")
	case f.force && f.output == "":
		return errors.New("--force goes with -o")
	}
	return nil
}

func (f *restoreFlags) run(cmd *cobra.Command, paths []string) error {
	if f.output != "" {
		if err := checkOutput(cmd.Context(), f.output, f.force, paths...); err != nil {
			return err
		}
	}
	links := backup.Files(paths...)
	for i, path := range paths {
		if err := checkInput(path, cmd.InOrStdin(), cmp.Or(f.output, f.into)); err != nil {
			return err
		}
		if file, err := os.Stat(path); path == "-" || err == nil && !file.Mode().IsRegular() {
			in, err := openInput(cmd.Context(), path, cmd.InOrStdin())
			if err != nil {
				return err
			}
			defer func() { _ = in.close() }() // Closing an input loses nothing.
			links[i] = backup.Link{Name: in.name, Reader: in.reader}
		}
	}
	var had mccolumn.BoxCounts
	info, err := withProgress(cmd, "Reading", func(progress store.Progress) (backup.Info, error) {
		switch {
		case f.check:
			return backup.Check(cmd.Context(), links, &backup.CheckOptions{WithoutHistory: f.noHistory, Progress: progress})
		case f.output != "":
			return backup.Restore(cmd.Context(), links, f.output, &backup.RestoreOptions{Overwrite: f.force, WithoutHistory: f.noHistory, Progress: progress})
		}
		return editContent(cmd, f.into, func(w access.Editor) (backup.Info, error) {
			restored, err := w.RestoreBox(cmd.Context(), f.by, links, *cmp.Or(f.source, &f.by.Dimension), *f.box(), progress)
			had = restored.ChunkComponents
			return restored.Info, err
		})
	})
	if err != nil {
		return err
	}
	return report(cmd, restoreResult{info.World, info.Cursor.Commit, len(links), dburl.Redact(f.output), dburl.Redact(f.into), had.Partly, had.Columns}, f.print)
}

func (f *restoreFlags) print(w io.Writer, r restoreResult) {
	switch backups := counted(int64(r.Backups), "backup"); {
	case f.check:
		fmt.Fprintf(w, "Checked %s: the chain is whole, and holds commit %d.\n", backups, r.Commit)
	case f.into != "":
		size := f.box().Size()
		fmt.Fprintf(w, "Restored %d×%d×%d cells of %s to what they were at commit %d.\n", uint(size.X), uint(size.Y), uint(size.Z), r.Into, r.Commit)
		if r.ChunkComponentsLeft > 0 {
			fmt.Fprintf(w, "Did not restore %s, such as biomes and entities, of chunks that are not wholly in the box.\n", counted(r.ChunkComponentsLeft, "component"))
		}
		if r.ColumnComponentsRestored > 0 {
			fmt.Fprintf(w, "Restored %s of Minecraft columns, whose biomes and entities changed at every height.\n", counted(r.ColumnComponentsRestored, "component"))
		}
	default:
		fmt.Fprintf(w, "Restored commit %d from %s to %s.\n", r.Commit, backups, r.Output)
	}
}
