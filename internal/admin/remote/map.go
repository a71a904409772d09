package remote

import (
	"bytes"
	"context"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/store"
)

// MapServer finds the server of a world that is in use, to ask it about the map.
func MapServer(ctx context.Context, path string) (mapdata.Source, error) {
	return reachServer(ctx, path, "admin.Serve(world)")
}

func (c client) Ask(ctx context.Context, name string, query []byte) ([]byte, error) {
	var answer bytes.Buffer
	_, err := call[struct{}](ctx, c, request{Route: mapPrefix + name, Query: query}, &answer, nil)
	return answer.Bytes(), err
}

func (r *reply) sendMapData(ctx context.Context, w *store.World, name string, query []byte) error {
	answer, err := mapdata.Open{World: w}.Ask(ctx, name, query)
	if err == nil {
		_, err = (&dataWriter{conn: r.conn}).Write(answer)
	}
	return err
}
