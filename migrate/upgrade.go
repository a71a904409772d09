package migrate

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
)

// Upgrade checks that the world at path has a file format that this release reads
// and writes, which every format so far is. The world is left alone: its format
// rises only when it first uses a feature that needs a newer one. [Options.Output]
// gets a copy as from [Compact].
func Upgrade(ctx context.Context, path string, opts *Options) (*Result, error) {
	j := newJob(path, opts)
	if !j.inPlace() {
		return Compact(ctx, path, opts)
	}
	if dburl.Is(path) {
		return backend.Read(ctx, path, func(s kv.Hosted) (*Result, error) { return j.checkFormat(s) })
	}
	file, err := boltkv.Open(path, boltkv.Options{ReadOnly: j.readOnly()})
	if err != nil {
		return nil, within(path, err)
	}
	j.holdLock(file.Close)
	defer j.end()
	result, err := j.checkFormat(file)
	return result, within(path, err)
}

func (j *job) checkFormat(s kv.Store) (*Result, error) {
	err := s.View(func(r kv.Reader) error {
		_, err := disk.ReadHeader(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &j.Result, nil
}
