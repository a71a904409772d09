// Package mapsource answers the map viewer's queries about a world that this process does not keep open: a
// file, a file that a game has open, or a world in PostgreSQL.
package mapsource

import (
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

// A Source is a world that is opened as it is needed. Close it once every query has ended.
type Source interface {
	mapdata.Source
	io.Closer
	// Keep lets queries share one opening of the world until release is called. Call it for each
	// request of the viewer.
	Keep() (release func())
}

// New returns the source for a path or a URL, which it does not open yet.
func New(path string) Source {
	if dburl.Is(path) {
		return newDatabase(path)
	}
	return &file{path: path, lock: semaphore.NewWeighted(1)}
}
