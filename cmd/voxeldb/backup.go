package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

type backupResult struct {
	Output    string  `json:"output"`
	Kind      string  `json:"kind"` // world, full or incremental
	World     string  `json:"world"`
	Commit    uint64  `json:"commit"`
	Since     *uint64 `json:"since"`
	FileBytes int64   `json:"fileBytes"`
}

type backupFlags struct {
	output, since string
	force         bool
	noHistory     bool
	past          *pastFlags
}

func backupCommand() *cobra.Command {
	var f backupFlags
	cmd := &cobra.Command{
		Use:   "backup WORLD -o FILE|- [--since EARLIER_BACKUP]",
		Short: "Back up a world, while it runs",
		Long: `Back up exactly one commit of a world. It may be in use, if its server has called
admin.Serve or it is in PostgreSQL. The file appears only once it is whole and on disk.

FILE.db, or a PostgreSQL URL, is an ordinary, compact world. Any other name, and "-" for
standard output, gets a checksummed stream for "voxeldb restore". With --since, the
stream has only what changed after an earlier backup of either kind. With --as-of, the
backup is of a new world, with no history, that has the content of that moment.`,
		Example: `  voxeldb backup world.db -o copy.db
  voxeldb backup world.db -o 'postgres://game@db.example/worlds?world=lobby'
  voxeldb backup world.db -o sunday.vxb
  voxeldb backup world.db -o monday.vxb --since sunday.vxb
  voxeldb backup world.db -o - | ssh vault 'cat > world.vxb'`,
		Args: arguments("WORLD"),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case dburl.Is(f.output) && f.since != "":
				return errors.New("an incremental backup is not a world, so it cannot go to PostgreSQL; name a file")
			case f.wantsWorld() && f.since != "":
				return fmt.Errorf("an incremental backup is not a world, so %s would mislead; end the name in .vxb", f.output)
			case f.since != "" && f.past.moment != nil:
				return errors.New("a backup of the past is of a new world, so it cannot be incremental; leave out --since")
			case f.since == "-":
				return errors.New("--since needs a file")
			case f.output == "-" && isTerminal(cmd.OutOrStdout()):
				return errors.New("a backup is binary, and standard output is a terminal; redirect it, or name a file")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	outputFlag(cmd, &f.output, `the file to write, the URL of a world, or "-" for standard output`)
	cmd.Flags().Var(parsed[string]{&f.since, "FILE", notEmpty}, "since", "write only what changed after this backup")
	worldFlags(cmd, "output", "since")
	f.past = wholeAsOfFlags(cmd)
	noHistoryFlag(cmd, &f.noHistory)
	forceFlag(cmd, &f.force)
	jsonFlag(cmd)
	return cmd
}

func (f *backupFlags) wantsWorld() bool {
	return dburl.Is(f.output) || strings.EqualFold(filepath.Ext(f.output), ".db")
}

func (f *backupFlags) checkOutput(cmd *cobra.Command, world string) error {
	if f.output == "-" {
		stdout, _ := cmd.OutOrStdout().(*os.File)
		return stage.CheckStreamApart(stdout, world, f.since)
	}
	return checkOutput(cmd.Context(), f.output, f.force, world, f.since)
}

func (f *backupFlags) run(cmd *cobra.Command, world string) error {
	if err := f.checkOutput(cmd, world); err != nil {
		return err
	}
	var since *backup.Info
	if f.since != "" {
		earlier, err := backup.Stat(f.since)
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
		since = &earlier
	}
	info, err := queryWorld(cmd, world, "Backing up", func(w access.World, progress store.Progress) (backup.Info, error) {
		return f.write(cmd, f.past.of(w), world, since, progress)
	})
	if f.output == "-" {
		if errors.Is(err, context.Canceled) {
			return errors.New("interrupted; what was written is not a whole backup")
		}
		cmd.SetOut(cmd.ErrOrStderr())
	}
	if err != nil {
		return err
	}
	result := backupResult{dburl.Redact(f.output), "full", info.World, info.Cursor.Commit, nil, info.Bytes}
	if f.wantsWorld() {
		result.Kind = "world"
	} else if info.Incremental {
		result.Kind, result.Since = "incremental", &info.Since
	}
	return report(cmd, result, func(w io.Writer, r backupResult) { printBackup(w, dburl.Redact(world), r) })
}

func (f *backupFlags) write(cmd *cobra.Command, w access.Content, world string, since *backup.Info, progress store.Progress) (info backup.Info, err error) {
	stream := func(dst io.Writer) (err error) {
		info, err = w.Backup(cmd.Context(), dst, backup.Options{Since: since, WithoutHistory: f.noHistory, Progress: progress})
		return err
	}
	switch {
	case f.wantsWorld():
		return access.Copy(cmd.Context(), w, world, f.output, store.WriteOptions{Overwrite: f.force, WithoutHistory: f.noHistory, Progress: progress})
	case f.output == "-":
		err = writeStream(cmd.Context(), cmd.OutOrStdout(), stream)
	default:
		err = stage.WriteFileLike(world, f.output, f.force, stream)
	}
	return info, err
}

func printBackup(w io.Writer, world string, r backupResult) {
	what := fmt.Sprintf("Backed up commit %d of %s", r.Commit, world)
	if r.Kind == "world" {
		what = fmt.Sprintf("Copied commit %d of %s", r.Commit, world)
	} else if r.Since != nil {
		what += fmt.Sprintf(", as changes since commit %d,", *r.Since)
	}
	if r.Output == "-" {
		r.Output = "standard output"
	}
	fmt.Fprintf(w, "%s to %s (%s).\n", what, r.Output, byteSize(r.FileBytes))
}
