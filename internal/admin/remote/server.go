package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/store"
)

// A Server answers for an open world on the socket beside it.
type Server struct {
	world       *store.World
	path        string       // resolved
	local       access.Local // of world
	allowWrites bool
	file        fs.FileInfo
	listener    net.Listener
	cancel      context.CancelFunc
	running     sync.WaitGroup
}

// Serve starts to serve w, whose path stage.RealPath has resolved.
func Serve(w *store.World, resolved string, allowWrites bool) (*Server, error) {
	file, err := os.Stat(resolved)
	if err != nil {
		return nil, err
	}
	listener, err := socket.Listen(resolved)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{world: w, path: resolved, local: access.NewLocal(w, resolved), allowWrites: allowWrites, file: file, listener: listener, cancel: cancel}
	s.running.Go(func() { s.accept(ctx) })
	return s, nil
}

// Close removes the socket, hangs up on every client and waits for their calls
// to end. It leaves the world open, and may be called once.
func (s *Server) Close() error {
	err := s.listener.Close()
	s.cancel()
	s.running.Wait()
	return err
}

func (s *Server) accept(ctx context.Context) {
	const pause = 100 * time.Millisecond
	for {
		conn, err := s.listener.Accept()
		if err == nil {
			s.running.Go(func() { s.serveConn(ctx, conn) })
			continue
		}
		select { // Retry, since a shortage of descriptors or memory may be temporary.
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// serveConn answers one call. Closing conn is what ends a write to a stalled client.
func (s *Server) serveConn(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.running.Go(func() {
		<-ctx.Done()
		_ = conn.Close() // the client knows from the frames whether it has a whole reply
	})
	kind, body, err := readFrame(conn, nil, maxRequestBytes)
	if err != nil || kind != requestFrame {
		return
	}
	r := &reply{conn: conn}
	if err = s.checkFile(); err == nil {
		err = r.run(ctx, s, body)
	}
	if err != nil && ctx.Err() == nil {
		_ = send(r, errorFrame, newRemoteError(err)) // If this fails, the client sees a reply that was cut short.
	}
}

// untilHangUp returns a context that is done once either end hangs up, or the client cancels.
func (s *Server) untilHangUp(ctx context.Context, conn io.Reader) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	s.running.Go(func() {
		_, _ = conn.Read(make([]byte, frameHead))
		cancel()
	})
	return ctx
}

// checkFile returns an error if the world's path no longer names the file that is open.
// The client asked about the file at that path, and would get answers about another.
func (s *Server) checkFile() error {
	now, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, s.file) {
		return fmt.Errorf("%s was moved or replaced after its server opened it; put it back, or restart the server", s.path)
	}
	return err
}
