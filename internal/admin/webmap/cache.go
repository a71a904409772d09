package webmap

import (
	"fmt"
	"image/color"
	"net/http"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/base/compress"
	"github.com/voxeldb/voxeldb/internal/base/lru"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A tile is what has been read and drawn for one position of a layer or a highlight. Nothing
// invalidates it: each request asks what has changed since its cursor, and reads that again.
//
// A request works on a copy, and never changes what the fields of a cached tile refer to.
type tile struct {
	cursor store.Cursor
	shape  schema.Shape
	packed []byte // the pixels of its frame, compressed; nil if they are all zero
	png    []byte // nil if there is nothing to draw

	// Of a layer:
	unread, damaged []mapdata.Area
	read            []store.Cursor // the commits besides cursor that its last request read
	colors          map[voxel.BlockID]color.RGBA

	// Of a highlight:
	unsearched []search
	oldest     uint64 // the first commit of the history
}

func (t *tile) unpack(pixelBytes int) ([]byte, error) {
	size := frameSide * frameSide * pixelBytes
	if t.packed == nil {
		return make([]byte, size), nil
	}
	return compress.Unpack(nil, t.packed, size)
}

func (t *tile) pack(pixels []byte) {
	t.packed = append([]byte(nil), compress.Pack(nil, pixels, compress.Fast)...) // without spare capacity
}

func (t *tile) memoryBytes() int64 {
	const overhead, areaBytes, colorBytes = 512, 48, 16
	return int64(overhead + cap(t.packed) + cap(t.png) + areaBytes*(cap(t.unread)+cap(t.damaged)+cap(t.unsearched)) + colorBytes*len(t.colors))
}

func (t *tile) response() response {
	r := response{status: http.StatusNoContent, partial: len(t.unread)+len(t.unsearched) > 0, damaged: len(t.damaged) > 0}
	if t.png != nil {
		r.status, r.contentType, r.body = http.StatusOK, "image/png", t.png
	}
	return r
}

// A cache keeps the tiles that were last used, within a limit of memory.
type cache struct{ tiles *lru.Cache[string, tile] }

func newCache(limit int64) *cache { return &cache{lru.New[string, tile](limit)} }

// get returns the zero tile if there is none.
func (c *cache) get(key string) tile {
	t, _ := c.tiles.Get(key)
	return t
}

// put keeps even a tile that is larger than the limit, so that a partial one can be finished.
func (c *cache) put(key string, t tile) {
	c.tiles.Put(key, t, min(int64(len(key))+t.memoryBytes(), c.tiles.Capacity()))
}

// keyOf returns the key of a tile of a layer or a selection.
func keyOf[T mapdata.Layer | mapdata.Selection](what T, p position) (string, error) {
	encoded, err := msgpack.Marshal(what)
	return fmt.Sprint(p, string(encoded)), err
}
