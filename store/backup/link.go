package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/stream"
	"github.com/voxeldb/voxeldb/store"
)

// A Link is one part of a chain.
type Link struct {
	// Name is the path of a backup or of a world file. With a Reader, it is not
	// opened, and need not be a path; if it is one, [Restore] follows its permissions.
	Name   string
	Reader io.Reader // supplies a backup stream; may be nil
}

// Files returns the links at the given paths.
func Files(paths ...string) []Link {
	links := make([]Link, len(paths))
	for i, path := range paths {
		links[i].Name = path
	}
	return links
}

// checkApart refuses to restore to a path that is one of the links.
func checkApart(ctx context.Context, path string, links []Link) error {
	for _, l := range links {
		file, _ := l.Reader.(*os.File)
		err := stage.CheckStreamApart(file, path)
		if l.Reader == nil {
			err = backend.CheckApart(ctx, path, l.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkApartFrom refuses to restore into a world that is one of the links.
func checkApartFrom(ctx context.Context, w *store.World, links []Link) error {
	for _, l := range links {
		if l.Reader == nil && dburl.Is(l.Name) {
			if err := backend.CheckApartFrom(ctx, l.Name, w); err != nil {
				return err
			}
		}
	}
	return checkApart(ctx, bridge.FileOf(w), links)
}

// A link is an open Link.
type link struct {
	stream.Header
	name string
	size int64 // 0 if it is unknown
	// historyErr is why a world file cannot say where its history starts.
	historyErr error

	file  *os.File // nil unless the link is a backup file that was opened by name
	close func()
	// first returns the first item, if that is the table of dimensions. It must be called before items.
	first func() (item.Stored, error)
	// items may be called once, and yields at least those in keys.
	items   func(keys item.Range) iter.Seq2[item.Stored, error]
	horizon func() (uint64, error) // valid once items has ended
}

func (l *link) info() Info { return infoOf(l.Header, l.size) }

func (l *link) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.name, err)
}

func openLink(from Link) (*link, error) {
	l := &link{name: dburl.Redact(from.Name), close: func() {}}
	if from.Reader != nil {
		return l, l.wrap(l.openStream(from.Reader))
	}
	if dburl.Is(from.Name) {
		var err error
		if l.size, err = backend.Size(context.Background(), from.Name); err != nil {
			return nil, err
		}
		return l, l.openWorld(from.Name)
	}
	file, err := os.Open(from.Name)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		l.size = info.Size()
	}
	l.file, l.close = file, func() { _ = file.Close() }
	if err = l.openStream(bufio.NewReader(file)); err == nil {
		return l, nil
	}
	if l.close(); !errors.Is(err, ErrNotBackup) {
		return nil, l.wrap(err)
	}
	if err = l.openWorld(from.Name); errors.Is(err, store.ErrNotWorld) {
		return nil, l.wrap(ErrNotBackup)
	}
	return l, err
}

func (l *link) openStream(src io.Reader) error {
	r, err := stream.NewReader(src)
	if err != nil {
		return err
	}
	l.Header, l.horizon = r.Header, func() (uint64, error) { return r.Horizon, nil }
	l.first = r.First
	l.items = func(item.Range) iter.Seq2[item.Stored, error] { return r.Items() }
	return nil
}

func (l *link) openWorld(path string) error {
	const cacheBytes = 16 << 20
	w, err := store.Open(path, &store.Options{ReadOnly: true, CacheBytes: cacheBytes})
	if err != nil {
		return err
	}
	snap := bridge.Newest(w)
	world := snap.Export()
	l.Header = stream.Header{World: world.Header, Epochs: world.Epochs, Head: world.Head}
	if l.historyErr = describeHistory(&l.Header, snap, false); l.historyErr != nil {
		l.HistoryOmitted = true // a backup without history can still follow it
	}
	l.file, l.close, l.horizon = nil, func() { _ = w.Close() }, world.Horizon
	l.items = func(keys item.Range) iter.Seq2[item.Stored, error] { return snap.ExportChanges(keys, 0) }
	l.first = func() (item.Stored, error) {
		if l.World.Version >= disk.DimensionsVersion {
			for it, err := range l.items(item.OfKind(item.Dimensions)) {
				return it, err
			}
		}
		return item.Stored{}, nil
	}
	return nil
}
