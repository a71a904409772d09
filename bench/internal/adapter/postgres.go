package adapter

import (
	"context"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

// Postgres returns voxeldb in PostgreSQL, under a name. Each of its stores is a
// [contestant.World] and a [contestant.Holder].
func Postgres(name string) contestant.Kind {
	return contestant.Kind{Name: name, Open: func(url string, o contestant.Options) (contestant.Store, error) {
		w, err := postgres.Open(context.Background(), url, "world", storeOptions(o))
		if err != nil {
			return nil, err
		}
		return holder{world{w, o.Sparse}, w.NewToken("player")}, nil
	}}
}

type holder struct {
	world
	token *store.Token
}

// Hold implements [contestant.Holder].
func (h holder) Hold(box voxel.Box) error {
	load, err := h.token.HoldBox(box)
	if err != nil {
		return err
	}
	return load.Wait(context.Background())
}
