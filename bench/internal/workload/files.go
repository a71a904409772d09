package workload

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

type fixtureKey struct {
	kind  string
	world *terrain.World
}

// putChunks is the size of the batches in which a whole world is written.
const putChunks = 1024

// create writes w durably to an empty directory.
func (s *Suite) create(k contestant.Kind, dir string, w *terrain.World) error {
	return opened(k, dir, s.roomy(w), func(st contestant.Store) error {
		for part := range slices.Chunk(w.Positions, putChunks) {
			if err := errors.Join(s.ctx.Err(), st.Put(w, part)); err != nil {
				return err
			}
		}
		return nil
	})
}

// fixture returns a directory that holds w, compacted. It must not be changed.
func (s *Suite) fixture(k contestant.Kind, w *terrain.World) (string, error) {
	if k.Name == walMode || k.Name == historyOff {
		k = voxelDB // the mode is chosen at each Open, so all start from one file
	}
	key := fixtureKey{k.Name, w}
	if dir, found := s.fixtures[key]; found {
		return dir, nil
	}
	dir, err := os.MkdirTemp(s.Dir, "fixture")
	if err != nil {
		return "", err
	}
	if err := s.create(k, dir, w); err != nil {
		return "", err
	}
	s.fixtures[key] = dir
	return dir, k.Compact(dir)
}

// inScratch calls fn with an empty directory, and then removes it.
func (s *Suite) inScratch(fn func(dir string) error) error {
	dir, err := os.MkdirTemp(s.Dir, "run")
	if err != nil {
		return err
	}
	// The flush keeps the cost of the removal out of the next run's first sync.
	return errors.Join(fn(dir), os.RemoveAll(dir), contestant.Flush(s.Dir))
}

// inCopy calls fn with a copy of a fixture, which is on disk and in the page cache.
func (s *Suite) inCopy(k contestant.Kind, w *terrain.World, fn func(dir string) error) error {
	source, err := s.fixture(k, w)
	if err != nil {
		return err
	}
	return s.inCopyOf(source, fn)
}

func (s *Suite) inCopyOf(source string, fn func(dir string) error) error {
	files, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	return s.inScratch(func(dir string) error {
		for _, f := range files {
			if err := copyFile(filepath.Join(dir, f.Name()), filepath.Join(source, f.Name())); err != nil {
				return err
			}
		}
		return fn(dir)
	})
}

// copyFile writes a page at a time. A kernel may cache larger writes in larger
// units, each of which a later small write would dirty whole.
func copyFile(to, from string) (err error) {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, src.Close()) }()
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, make([]byte, os.Getpagesize()))
	return errors.Join(err, dst.Sync(), dst.Close())
}

// sizeOf returns the total length of the files in dir that match a pattern.
func sizeOf(dir, pattern string) (size float64, err error) {
	paths, err := filesIn(dir, pattern)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		size += float64(info.Size())
	}
	return size, err
}

// filesIn lists the files in dir that match a pattern and are not empty.
func filesIn(dir, pattern string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		info, err := e.Info()
		if err != nil {
			return nil, err
		}
		if match, _ := filepath.Match(pattern, e.Name()); match && info.Size() > 0 { // patterns are constant
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	if err == nil && len(paths) == 0 {
		err = errors.New(dir + " has no " + pattern)
	}
	return paths, err
}
