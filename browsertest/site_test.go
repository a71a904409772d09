package browsertest

import (
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/viewer"
)

// A site is a game's web server, with the viewer mounted under a prefix. It records the
// requests for tiles, and can hold them up.
type site struct {
	url    string
	viewer http.Handler

	mu        sync.Mutex
	tiles     []string      // "zoom/x/z"
	polls     int           // of api/changes
	gate      chan struct{} // if it is not nil, tiles wait until it is closed
	abandoned int           // requests that the browser gave up at the gate
	down      bool          // every connection is cut
}

func serve(g *game) *site {
	g.t.Helper()
	handler, err := viewer.New(g.World, nil)
	storetest.Check(g.t, err)
	s := &site{viewer: handler}
	server := httptest.NewServer(s)
	g.t.Cleanup(server.Close)
	s.url = server.URL + "/admin/map/" + handler.Token() + "/"
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var gate chan struct{}
	var down bool
	s.locked(func() {
		down = s.down
		switch q := r.URL.Query(); path.Base(r.URL.Path) {
		case "tile":
			s.tiles, gate = append(s.tiles, q.Get("zoom")+"/"+q.Get("x")+"/"+q.Get("z")), s.gate
		case "changes":
			s.polls++
		}
	})
	if down {
		panic(http.ErrAbortHandler)
	}
	if gate != nil {
		select {
		case <-gate:
		case <-r.Context().Done():
			s.locked(func() { s.abandoned++ })
			return
		}
	}
	s.viewer.ServeHTTP(w, r)
}

func (s *site) locked(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
}

// takeTiles returns the tiles that were requested since the last call, in sorted order.
func (s *site) takeTiles() (tiles []string) {
	s.locked(func() { tiles, s.tiles = s.tiles, nil })
	slices.Sort(tiles)
	return slices.Compact(tiles) // on a busy machine, one may take several requests
}

// holdTiles keeps requests for tiles waiting until release is called.
func (s *site) holdTiles() (release func()) {
	gate := make(chan struct{})
	s.locked(func() { s.gate = gate })
	return func() { close(gate) }
}

// await waits until a condition on the site's fields is true.
func (s *site) await(t *testing.T, want string, condition func() bool) {
	t.Helper()
	eventually(t, want, func() (_ string, ok bool) {
		s.locked(func() { ok = condition() })
		return "none", ok
	})
}

func (s *site) pollCount() (polls int) {
	s.locked(func() { polls = s.polls })
	return polls
}
