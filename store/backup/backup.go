// Package backup writes backups of a running world, and restores them.
//
// A backup is exactly one commit, with every dimension. A full one has everything; an incremental one
// has what was written or deleted since an earlier backup. A chain is a full
// backup, or a world file, and incremental ones that lead on from it. Stored data
// is copied as it is, without being compressed again.
//
// A backup has the world's history, unless [Options.WithoutHistory] is set.
//
// A truncated or altered backup is a [store.ErrCorrupt].
package backup

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	"github.com/voxeldb/voxeldb/store"
)

// Errors about chains, for [errors.Is].
var (
	// ErrNotBackup means that a file is neither a backup nor a world.
	ErrNotBackup = errs.ErrNotBackup
	// ErrGap means that a link is missing: the full backup, or an incremental one.
	ErrGap = errors.New("gap in the chain")
	// ErrOtherWorld means that a backup is of another world. A world whose
	// content was migrated counts as another.
	ErrOtherWorld = errors.New("from another world")
	// ErrDiverged means that a backup is of a copy of the world that has since
	// made different commits, or of commits that a crash lost.
	ErrDiverged = errors.New("from a copy that has diverged")
)

// Info describes a backup.
type Info struct {
	World       string       `json:"world"`  // a random id, which a world shares with its copies
	Cursor      store.Cursor `json:"cursor"` // the commit that it holds
	Incremental bool         `json:"incremental"`
	Since       uint64       `json:"since"` // the commit that an incremental one starts after
	Bytes       int64        `json:"bytes"`
	History     History      `json:"history,omitempty"`
}

func infoOf(h stream.Header, bytes int64) Info {
	return Info{hex.EncodeToString(h.World.ID[:]), store.Cursor{Epoch: h.Epochs.EpochOf(h.Head), Commit: h.Head}, h.Incremental, h.Since, bytes, historyOf(h)}
}

// Options say how to write a backup. Nil is the zero value.
type Options struct {
	// Since, if set, makes the backup incremental on an earlier one, as [Write]
	// or [Stat] described it. If the world no longer remembers every deletion
	// since then, the error is [store.ErrUnknownCursor]: take a full backup.
	Since *Info
	// Overwrite lets [WriteFile] replace an existing file.
	Overwrite bool
	Progress  store.Progress // may be nil
	// WithoutHistory leaves out the world's history, even if that is damaged. A world that is
	// restored from such a backup has history off. While the world has a history, every
	// backup of a chain must make the same choice, or the error is [ErrMixedHistory].
	WithoutHistory bool
}

// Write writes a backup of the newest commit to dst. Updates go on however slow
// dst is, but like a View it can get [store.ErrSnapshotTooOld]. After an error,
// what was written cannot be mistaken for a whole backup.
func Write(ctx context.Context, w *store.World, dst io.Writer, opts *Options) (info Info, err error) {
	file, _ := dst.(*os.File)
	if err := stage.CheckStreamApart(file, bridge.FileOf(w)); err != nil {
		return info, err
	}
	err = w.View(func(tx *store.Tx) error {
		if info, err = write(ctx, w, tx, dst, arg.OrZero(opts)); err != nil {
			return errs.Advise(fmt.Errorf("backing up %s: %w", bridge.Describe(w), err))
		}
		return nil
	})
	return info, err
}

func write(ctx context.Context, w *store.World, tx *store.Tx, dst io.Writer, o Options) (Info, error) {
	// If a crash lost this commit, no later backup could continue the chain.
	bridge.TrySync(w)
	snap := bridge.SnapshotOf(tx)
	world := snap.Export()
	h := stream.Header{World: world.Header, Epochs: world.Epochs.UpTo(world.Head), Head: world.Head}
	if err := describeHistory(&h, snap, o.WithoutHistory); err != nil {
		return Info{}, err
	}
	if o.Since != nil {
		if err := checkLineage(*o.Since, h); err != nil {
			return Info{}, fmt.Errorf("the earlier backup is %w; take a full one", err)
		}
		if err := checkHistory(*o.Since, h); err != nil {
			return Info{}, fmt.Errorf("%w; take a full one, or choose as the earlier backup did", err)
		}
		h.Incremental, h.Since = true, o.Since.Cursor.Commit
	}
	// The horizon is the newest commit whose deletions the world has forgotten.
	horizon := func() (uint64, error) {
		horizon, err := world.Horizon()
		if err == nil && h.Incremental && h.Since < horizon {
			err = fmt.Errorf("%w: deletions since the earlier backup have been forgotten; take a full one", store.ErrUnknownCursor)
		}
		return horizon, err
	}
	if _, err := horizon(); err != nil {
		return Info{}, err
	}
	keys := past.Carried(o.WithoutHistory)
	step, err := snap.Stepper(ctx, keys, h.Since, 1, o.Progress)
	if err != nil {
		return Info{}, err
	}
	out, newestDeletion := stream.NewWriter(dst, h), uint64(0)
	for it, err := range snap.ExportChanges(keys, h.Since) {
		if err = cmp.Or(err, ctx.Err()); err == nil && (it.Payload != nil || h.Incremental) {
			err = out.Item(it)
		}
		if err != nil {
			return Info{}, err
		}
		if it.Payload != nil {
			step()
		} else {
			newestDeletion = max(newestDeletion, it.Commit)
		}
	}
	worldHorizon, err := horizon() // Checkpoints may have raised it during the backup.
	if err != nil {
		return Info{}, err
	}
	size, err := out.Finish(max(worldHorizon, newestDeletion))
	return infoOf(h, size), err
}

// checkLineage returns an error unless the commit of a backup is an ancestor of a later one.
func checkLineage(earlier Info, later stream.Header) error {
	switch {
	case earlier.World != infoOf(later, 0).World:
		return ErrOtherWorld
	case !later.Epochs.Has(earlier.Cursor.Epoch, earlier.Cursor.Commit, later.Head):
		return fmt.Errorf("%w: its commit %d does not lead to commit %d", ErrDiverged, earlier.Cursor.Commit, later.Head)
	}
	return nil
}

// WriteFile is [Write] to a file, which appears only once it is whole and on disk.
func WriteFile(ctx context.Context, w *store.World, path string, opts *Options) (info Info, err error) {
	if err := stage.CheckApart(path, bridge.FileOf(w)); err != nil {
		return info, err
	}
	err = stage.WriteFileLike(bridge.FileOf(w), path, arg.OrZero(opts).Overwrite, func(f io.Writer) (err error) {
		info, err = Write(ctx, w, f, opts)
		return err
	})
	return info, err
}

// Stat describes a backup file or a world file. It reads only the two ends of a
// backup, which shows that it was finished; [Check] reads it all.
func Stat(path string) (Info, error) {
	l, err := openLink(Link{Name: path})
	if err != nil {
		return Info{}, err
	}
	defer l.close()
	if l.file != nil && l.size > 0 {
		if err := stream.CheckEnd(l.file, l.size); err != nil {
			return Info{}, l.wrap(err)
		}
	}
	return l.info(), nil
}
