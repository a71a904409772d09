package hytopia

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

const (
	// editorName is what the editor calls the map in its zip.
	editorName = "map.json"

	// searchDepth reaches a game's assets/maps/name.json.
	searchDepth = 3
)

// mapsIn returns the file that root is, or else the maps that are nearest to it.
// Among those, the editor's name settles the choice.
func mapsIn(ctx context.Context, root *source.Entry) ([]*source.Entry, error) {
	if !root.IsDir() {
		return []*source.Entry{root}, nil
	}
	named := func(e *source.Entry) bool { return e.IsFile() && e.Named(editorName) }
	found, err := root.Search(searchDepth, func(e *source.Entry) bool {
		return named(e) || e.HasExt(".json") && looksLikeMap(ctx, e)
	})
	if slices.ContainsFunc(found, named) {
		found = slices.DeleteFunc(found, func(e *source.Entry) bool { return !named(e) })
	}
	return found, cmp.Or(err, ctx.Err())
}

func findMap(ctx context.Context, root *source.Entry) (*source.Entry, error) {
	switch found, err := mapsIn(ctx, root); {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, fmt.Errorf("%s has no %s, nor any other HYTOPIA map", root, editorName)
	case len(found) > 1:
		return nil, fmt.Errorf("%s has %d HYTOPIA maps, such as %s and %s; import one of the files", root, len(found), found[0], found[1])
	default:
		return found[0], nil
	}
}

// scan calls use with a scanner at the start of the text, and tells onRead of
// each piece of the file that it takes.
func scan(ctx context.Context, src *source.Entry, onRead func(n int), use func(*scanner) error) error {
	file, err := src.Open()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // The file was only read, so nothing can be lost.
	return use(newScanner(textio.NewReader(progressReader{ctx, file, onRead})))
}

// in names a position in src for messages.
func (p position) in(src *source.Entry) string { return fmt.Sprintf("%s:%d:%d", src, p.line, p.column) }

// A progressReader reports what is read, and stops when its context is done.
type progressReader struct {
	ctx    context.Context
	r      io.Reader
	onRead func(n int)
}

func (w progressReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.onRead(n)
	return n, err
}
