package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestServerOutlivesCallsThatItDoesNotUnderstand(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	path, err := stage.RealPath(w.Path())
	st.Check(t, err)
	server, err := Serve(w, path, false)
	st.CheckServing(t, err)
	defer func() { st.Check(t, server.Close()) }()
	c := client{path: path, resolved: path}

	_, err = call[access.Digest](t.Context(), c, request{Route: "v2/digest"}, io.Discard, nil)
	st.WantErr(t, err, errors.ErrUnsupported)
	for sent, want := range map[string]string{"GET / HTTP/1.1\r\n\r\n": "", "q\x00\x00\x00\x01{": "protocol"} {
		conn, err := socket.Dial(t.Context(), path)
		st.Check(t, err)
		st.Check(t, st.Err(io.WriteString(conn, sent)))
		if reply, _ := io.ReadAll(conn); !strings.Contains(string(reply), want) { // it may end in a reset
			t.Errorf("%q got %q", sent, reply)
		}
		st.Check(t, conn.Close())
	}
	got, err := c.Digest(t.Context(), nil)
	st.Check(t, err)
	st.Equal(t, "digest", got.Digest, st.Digest(t, w))
}

// listen returns the socket of a new world, for a test to answer on, and its client.
func listen(t *testing.T) (net.Listener, client) {
	path := st.Path(t, "world.db")
	st.Open(t, path, nil)
	listener, err := socket.Listen(path)
	st.CheckServing(t, err)
	t.Cleanup(func() { st.Check(t, listener.Close()) })
	return listener, client{path: path, resolved: path}
}

// serveAsReleased answers as the first release does: it ignores fields that it does not
// know, and refuses other routes.
func serveAsReleased(t *testing.T) client {
	listener, c := listen(t)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var req struct{ Route string }
			_, body, _ := readFrame(conn, nil, maxRequestBytes)
			_ = json.Unmarshal(body, &req)
			if slices.Contains([]string{"v1/info", "v1/blocks", "v1/peek", "v1/render"}, req.Route) {
				_ = writeFrame(conn, resultFrame, []byte(`{"chunks":7}`))
			} else {
				_ = writeFrame(conn, errorFrame, []byte(`{"message":"the server does not know it","matches":["unsupported"]}`))
			}
			_ = conn.Close()
		}
	}()
	return c
}

func TestAReleasedServerNeverAnswersForAnotherDimensionOrHeight(t *testing.T) {
	c, ctx := serveAsReleased(t), t.Context()
	nether := c.In("nether")
	for _, err := range []error{
		st.Err(nether.Peek(ctx, voxel.Pos{})), st.Err(nether.Blocks(ctx, false, nil)), st.Err(nether.Render(ctx, access.View{}, nil)),
		st.Err(c.Render(ctx, access.View{Below: new(0)}, nil)),
	} {
		if !strings.Contains(fmt.Sprint(err), "upgrade the server") {
			t.Errorf("got %v", err)
		}
	}
	st.Check(t, errors.Join(st.Err(c.Peek(ctx, voxel.Pos{})), st.Err(c.Blocks(ctx, false, nil)), st.Err(c.Render(ctx, access.View{}, nil))))
	s, err := c.Info(ctx)
	st.Check(t, err)
	st.Equal(t, "dimensions", len(s.Dimensions), 1)
	st.Equal(t, "chunks", s.Dimensions[0].Chunks, 7)
}

func TestADimensionsNameCrossesTheSocketExactly(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	st.Check(t, st.Err(w.Dimension("\ufffd", nil)))
	server, err := Serve(w, w.Path(), false)
	st.CheckServing(t, err)
	defer func() { st.Check(t, server.Close()) }()
	c := client{path: w.Path(), resolved: w.Path()}
	st.Check(t, st.Err(c.In("\ufffd").Peek(t.Context(), voxel.Pos{})))
	st.WantErr(t, st.Err(c.In("\xff").Peek(t.Context(), voxel.Pos{})), store.ErrNoDimension)
}
