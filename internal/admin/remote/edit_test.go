package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const pokeLine = `{"at":[0,0,0],"block":1}` + "\n"

func serveWritable(t *testing.T) (*store.World, *Server, client) {
	w := st.Open(t, st.Path(t, "world.db"), nil)
	server, err := Serve(w, w.Path(), true)
	st.CheckServing(t, err)
	return w, server, client{path: w.Path(), resolved: w.Path()}
}

func wantCell(t *testing.T, w *store.World, want voxel.Cell) {
	t.Helper()
	st.Check(t, w.View(func(tx *store.Tx) error { st.WantCell(t, tx, voxel.Pos{}, want); return nil }))
}

func TestAReleasedServerRefusesEveryNewCall(t *testing.T) {
	c, ctx := serveAsReleased(t), t.Context()
	then := c.AsOf(access.Past{})
	for i, err := range []error{
		st.Err(then.Peek(ctx, voxel.Pos{})), st.Err(then.Blocks(ctx, false, nil)), st.Err(then.Render(ctx, access.View{}, nil)),
		st.Err(c.History(ctx)), st.Err(c.Log(ctx, "", inspect.Filter{}, 0, nil)), st.Err(c.PlanUndo(ctx, "", inspect.Filter{}, false)),
		st.Err(mapdata.Describe.Ask(ctx, c, struct{}{})),
		c.Read(ctx, access.Part{}, nil), st.Err(c.Poke(ctx, access.Author{}, voxel.Pos{}, "1")), st.Err(c.Apply(ctx, access.Author{}, "", strings.NewReader(pokeLine))),
	} {
		if !strings.Contains(fmt.Sprint(err), "upgrade the server") {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestAClientThatStallsAndVanishesDelaysAndWritesNothing(t *testing.T) {
	w, server, c := serveWritable(t)
	batch, feeder := io.Pipe()
	applied := make(chan error)
	go func() { applied <- st.Err(c.Apply(t.Context(), access.Author{}, "batch", batch)) }()
	// This is more than the socket holds, so the server has begun to read it.
	st.Check(t, st.Err(io.WriteString(feeder, strings.Repeat(pokeLine, 100_000))))

	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.SetRecord("game", "goes on") }))
	st.Check(t, st.Err(c.Poke(t.Context(), access.Author{}, voxel.At(9, 9, 9), "2")))
	feeder.CloseWithError(io.ErrUnexpectedEOF)
	st.WantErr(t, <-applied, io.ErrUnexpectedEOF)
	st.Check(t, server.Close())
	wantCell(t, w, voxel.Empty)
}

// serveOneWrite accepts a write, and calls then once all of it has arrived.
func serveOneWrite(t *testing.T, then func(conn io.ReadWriter)) client {
	listener, c := listen(t)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _, _ = readFrame(conn, nil, maxRequestBytes)
			_ = writeFrame(conn, readyFrame, nil)
			_ = new(upload).receive(conn, 0)
			then(conn)
			_ = conn.Close()
		}
	}()
	return c
}

func TestAClientNeverGuessesWhetherItsWriteWasMade(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tooLate := serveOneWrite(t, func(conn io.ReadWriter) {
		cancel()
		_, _, _ = readFrame(conn, nil, 0)
		_ = writeFrame(conn, resultFrame, []byte(`{"commit":7}`))
	})
	edited, err := tooLate.Poke(ctx, access.Author{}, voxel.Pos{}, "1")
	st.Check(t, err)
	st.Equal(t, "commit", edited.Commit, 7)

	silent := serveOneWrite(t, func(io.ReadWriter) {})
	st.WantErr(t, st.Err(silent.Poke(t.Context(), access.Author{}, voxel.Pos{}, "1")), errUnanswered)
}

func TestAWriteThatWaitsForItsTurnCanBeCancelled(t *testing.T) {
	w, server, c := serveWritable(t)
	st.Check(t, w.Update(func(*store.Tx) error {
		conn, err := socket.Dial(t.Context(), c.resolved)
		st.Check(t, err)
		x := exchange{client: c, conn: conn}
		st.Check(t, errors.Join(writeFrame(conn, requestFrame, []byte(`{"route":"v1/edit/poke","block":"MQ=="}`)), st.Err(x.await(readyFrame)),
			writeFrame(conn, endFrame, nil), writeFrame(conn, cancelFrame, nil)))
		st.WantErr(t, st.Err(x.await(resultFrame)), context.Canceled)
		return conn.Close()
	}))
	st.Check(t, server.Close())
	wantCell(t, w, voxel.Empty)
}

func TestRequestsAreBounded(t *testing.T) {
	_, server, c := serveWritable(t)
	st.WantErr(t, st.Err(c.Poke(t.Context(), access.Author{}, voxel.Pos{}, strings.Repeat("x", maxRequestBytes))), store.ErrTooLarge)
	st.Check(t, server.Close())

	for limit, want := range map[int]error{2*len(pokeLine) - 1: store.ErrTooLarge, 2 * len(pokeLine): nil} {
		var sent bytes.Buffer
		st.Check(t, errors.Join(writeFrame(&sent, dataFrame, []byte(pokeLine)), writeFrame(&sent, dataFrame, []byte(pokeLine)), writeFrame(&sent, endFrame, nil)))
		var data upload
		if err := data.receive(&sent, limit); !errors.Is(err, want) {
			t.Errorf("with a limit of %d: %v", limit, err)
		}
		data.remove()
	}
}

func TestOnlyTheColumnsOfABoxCrossTheSocket(t *testing.T) {
	w, server, c := serveWritable(t)
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.Fill(st.Box(0, 0, 0, 320, 64, 320), voxel.Block(1)) }))
	part := access.Part{Dimension: new(inspect.Exact), Box: new(st.Box(30, 0, 0, 34, 1, 1))}
	st.Check(t, c.Read(t.Context(), part, func(w *store.World) error {
		return w.View(func(tx *store.Tx) error {
			d, err := inspect.Measure(t.Context(), tx, "")
			st.Equal(t, "chunks", d.Chunks, 4)
			return err
		})
	}))
	st.Check(t, server.Close())
}
