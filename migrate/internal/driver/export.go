package driver

import (
	"cmp"
	"context"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
)

// A FolderExport is an export to a format whose worlds are folders.
type FolderExport struct {
	Noun      string // what the format calls a world, for the report
	Overwrite bool
	// CheckReplaceable refuses a folder that Overwrite must not replace.
	CheckReplaceable func(folder string) error
	// Write fills the new folder from one View of the world.
	Write func(tx *store.Tx, out *stage.Folder) error
}

// Run exports w to dest, which must not hold w's file. The folder appears only once it is
// whole and on disk. What is worth knowing about that goes into r.
func (e FolderExport) Run(ctx context.Context, w *store.World, dest string, r *report.Builder) error {
	if err := stage.CheckApart(dest, bridge.FileOf(w)); err != nil {
		return err
	}
	out, err := stage.BeginFolder(dest, e.Overwrite, e.CheckReplaceable)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := cmp.Or(w.View(func(tx *store.Tx) error { return e.Write(tx, out) }), ctx.Err()); err != nil {
		return err
	}
	replaced, err := out.Publish()
	if err == nil && replaced != "" {
		r.Notef("the %s that was replaced could not be removed from %s", e.Noun, replaced)
	}
	return err
}
