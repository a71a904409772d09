package adapter

import (
	"errors"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/viewer"
	"github.com/voxeldb/voxeldb/voxel"
)

// WithNames is [Kind], but gives names to blocks. A map needs them to find water, under which it reads chunks.
func WithNames(name string, names map[voxel.BlockID]string) contestant.Kind {
	k := Kind(name)
	k.Open = func(dir string, o contestant.Options) (contestant.Store, error) {
		st, err := open(dir, o)
		if err != nil {
			return nil, err
		}
		err = st.(world).Update(func(tx *store.Tx) (err error) {
			for id, name := range names {
				err = errors.Join(err, tx.SetBlockType(schema.BlockType{ID: id, Name: name}))
			}
			return err
		})
		if err != nil {
			return nil, errors.Join(err, st.Close())
		}
		return st, nil
	}
	return k
}

// Viewer returns the map of a store of [Kind], as a game would mount it.
func Viewer(st contestant.Store, cacheBytes int64) (*viewer.Handler, error) {
	return viewer.New(st.(world).World, &viewer.Options{CacheBytes: cacheBytes})
}
