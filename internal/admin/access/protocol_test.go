//go:build unix

package access

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestServerOutlivesCallsThatItDoesNotUnderstand(t *testing.T) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	path, err := stage.RealPath(w.Path())
	st.Check(t, err)
	server, err := Serve(w, path)
	st.Check(t, err)
	defer func() { st.Check(t, server.Close()) }()
	c := client{path, path}

	_, err = call[Digest](t.Context(), c, request{Route: "v2/digest"}, io.Discard, nil)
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
