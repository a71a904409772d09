package store

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
)

// Checkpoint empties the journal now.
func (w *World) Checkpoint() error { return w.engine.Checkpoint(context.Background()) }

// OpenWrapped is Open for an existing world, with wrap between it and its file
// and, unless it is 0, another limit on its journal.
func OpenWrapped(path string, o Options, journalBytes int64, wrap func(kv.Store) kv.Store) (*World, error) {
	file, err := boltkv.Open(path, boltkv.Options{ReadOnly: o.ReadOnly, Overwrite: o.WAL})
	if err != nil {
		return nil, err
	}
	c := o.config()
	if journalBytes != 0 {
		c.JournalBytes = journalBytes
	}
	return open(path, wrap(file), o, c)
}

// MarkDropped is the first commit of DropDimension.
func (w *World) MarkDropped(name string) error { return w.markDropped(name) }

// PurgeStep is each of its later commits.
func (w *World) PurgeStep() (more bool, err error) { return w.purgeStep() }
