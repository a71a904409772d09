package adapter

import (
	"errors"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/webmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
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

// Viewer returns the handler that package viewer would make for a store of [Kind], but allows a smaller cache.
func Viewer(st contestant.Store, cacheBytes int64) (*webmap.Handler, error) {
	w := st.(world).World
	return webmap.New(webmap.Config{Source: mapdata.Open{World: w}, Path: w.Path(), CacheBytes: cacheBytes})
}
