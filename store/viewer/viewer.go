// Package viewer serves a live map of a world, with its past, to a browser. It is what
// "voxeldb view" serves, for a game that has an HTTP server of its own:
//
//	maps, err := viewer.New(world, nil)
//	...
//	mux.Handle("/map/", maps)
//	fmt.Println("http://127.0.0.1:8080/map/" + maps.Token() + "/")
//
// It only reads, in short Views, and draws on at most half of the cores. Whoever has the
// URL can see every block, component and actor.
package viewer

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/webmap"
	"github.com/voxeldb/voxeldb/store"
)

// Options say who may see a map. Nil is the zero value.
type Options struct {
	// Token is the secret in the URL: at least 16 letters, digits, dashes or underscores. By
	// default it is random, so links last only as long as the Handler.
	Token string
	// Hosts are the names by which browsers or a proxy reach the game, such as "map.example.com". A
	// request for any other is refused, except localhost and IP addresses. Ports are ignored.
	Hosts []string
	// CacheBytes is the memory for tiles: 64 MiB by default, and at least 16 MiB.
	CacheBytes int64
}

// A Handler serves the map at PREFIX/TOKEN/, under any prefix, which need not be stripped. It
// is safe for concurrent use, and needs no closing. Once the world is closed, the page says so.
type Handler struct{ handler *webmap.Handler }

// minCacheBytes holds a screen of tiles. One that takes several requests is never finished if
// the rest of the screen evicts it in between, and the page would ask for ever.
const minCacheBytes = 16 << 20

// New returns the map of w. Given a handle on a dimension, it shows the whole world.
func New(w *store.World, opts *Options) (*Handler, error) {
	o := cmp.Or(opts, new(Options))
	if o.CacheBytes != 0 && o.CacheBytes < minCacheBytes {
		return nil, fmt.Errorf("viewer: CacheBytes is %d, and must be at least 16 MiB, or 0 for the default", o.CacheBytes)
	}
	w, err := w.Dimension("", nil)
	if err != nil {
		return nil, err
	}
	h, err := webmap.New(webmap.Config{Source: mapdata.Open{World: w}, Path: w.Path(), Token: o.Token, Hosts: o.Hosts, CacheBytes: o.CacheBytes})
	if err != nil {
		return nil, fmt.Errorf("viewer: %w", err)
	}
	return &Handler{h}, nil
}

// Token returns the secret that must follow the prefix in the URL.
func (h *Handler) Token() string { return h.handler.Token() }

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.handler.ServeHTTP(w, r) }
