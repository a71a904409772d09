// Package formats lists other systems' formats for the command line: it recognises
// a source, and chooses an importer or an exporter and its options.
package formats

import (
	"context"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/chunkstories"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/store"
)

// A Format is a kind of world.
type Format struct {
	Import func(ctx context.Context, source, world string, opts ImportOptions) (*migrate.Report, error)
	Export func(ctx context.Context, w *store.World, dest string, opts *migrate.ExportOptions) (*migrate.Report, error)

	// HoldsDimensions says that one export can have all of a world's dimensions.
	HoldsDimensions bool

	name   string
	title  string // describes a source in messages, like "a HYTOPIA map"
	detect func(source string) bool
}

var (
	hytopiaFormat = &Format{
		name: "hytopia", title: "a HYTOPIA map", detect: hytopia.Detect, Export: hytopia.Export,
		Import: func(ctx context.Context, source, world string, o ImportOptions) (*migrate.Report, error) {
			return hytopia.Import(ctx, source, world, &hytopia.Options{ImportOptions: o.ImportOptions})
		},
	}
	anvilFormat = &Format{
		name: "anvil", title: "a Minecraft world", detect: anvil.Detect, Export: anvil.Export, HoldsDimensions: true,
		Import: func(ctx context.Context, source, world string, o ImportOptions) (*migrate.Report, error) {
			return anvil.Import(ctx, source, world, &anvil.Options{ImportOptions: o.ImportOptions, Dimension: o.Dimension, AllDimensions: o.AllDimensions})
		},
	}
	chunkStoriesFormat = &Format{
		name: "chunkstories", title: "a Chunk Stories world", detect: chunkstories.Detect, Export: chunkstories.Export,
		Import: func(ctx context.Context, source, world string, o ImportOptions) (*migrate.Report, error) {
			return chunkstories.Import(ctx, source, world, &chunkstories.Options{ImportOptions: o.ImportOptions, Layout: o.Layout, Size: o.Size})
		},
	}
)

// known lists every format. Detection tries them in order, so those that are least
// likely to match by mistake come first.
var known = []*Format{hytopiaFormat, anvilFormat, chunkStoriesFormat}

// Named returns the format of a name.
func Named(name string) (*Format, error) {
	var names []string
	for _, f := range known {
		if f.name == plain(name) {
			return f, nil
		}
		names = append(names, f.name)
	}
	return nil, fmt.Errorf("expected %s", list(names, "or"))
}

// plain normalizes a name: "Chunk Stories" becomes "chunkstories".
func plain(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

// list joins two or more words, like "a, b or c".
func list(words []string, conjunction string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
