// Package admin lets the voxeldb command reach a world that a server holds open.
//
// A world that is open for writing is locked against other processes. After one
// call to [Serve], the commands backup, blocks, copy, diff, digest, export, info, log, peek,
// render and view work on it all the same, with no extra flags, as do a dry run of undo and the
// reports of dimensions and history. With [Options.AllowWrites], so do the commands that edit it.
//
// They ask the server through a Unix socket beside the world's file, named like
// world.db.sock, which only the server's user can use, and on Unix root. Unless it allows writes, the
// server reads the world in Views, and never writes to it or to any file for a client. A client
// that stalls or vanishes delays neither commits nor closing.
package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/voxeldb/voxeldb/internal/admin/remote"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
)

// A Server serves one world. It is safe for concurrent use.
type Server struct {
	world context.Context // done once the world has closed
	stop  func() error    // runs once, and later calls wait for it
}

// Options say what a server allows. Nil is the zero value.
type Options struct {
	_ [0]func() // forbids == and unkeyed literals, so that fields can be added

	// AllowWrites accepts the commands undo, poke, fill, apply, paste and restore --into.
	// Each is an ordinary Update, which the game hears of through [store.World.Subscribe].
	// The Update starts only once the whole request has arrived, so a slow client cannot hold up
	// the game. Until then the request, of up to 256 MiB, is kept in [os.TempDir].
	AllowWrites bool
}

// Serve serves w, for reading only, in the background until the server or the world is closed. If w
// was opened by a relative path, call it before changing the working directory.
//
// Given a handle on a dimension, it serves the whole world, and goes on after that
// handle is closed or its dimension dropped.
//
// A socket that a crash left is replaced. Anything else in its place, and a world
// that is already being served, is an [io/fs.ErrExist]. The socket lies beside
// the world's file, so a memory world or a fork is an [errors.ErrUnsupported]. So is a world
// on Windows before version 1803 of Windows 10, or on a drive there that is not local NTFS.
func Serve(w *store.World) (*Server, error) { return ServeWith(w, nil) }

// ServeWith is [Serve] with options.
func ServeWith(w *store.World, opts *Options) (*Server, error) {
	s, err := serve(w, *cmp.Or(opts, new(Options)))
	if err != nil {
		return nil, fmt.Errorf("serving %s: %w", bridge.Describe(w), err)
	}
	return s, nil
}

// Close hangs up on every client and removes the socket. The world stays open.
//
// Closing the world does the same in the background, so a program that is about
// to exit calls Close too, before or after. Calling it again does nothing.
func (s *Server) Close() error { return s.stop() }

// starting serializes calls to Serve.
var starting sync.Mutex

// servers has the *Server of each world file that this process serves, by its
// resolved path.
var servers sync.Map

func serve(w *store.World, o Options) (*Server, error) {
	if err := bridge.CheckOpen(w); err != nil {
		return nil, err
	}
	if w.Path() == "" || bridge.FileOf(w) == "" {
		return nil, fmt.Errorf("%w: it has no file for a socket to lie beside; save it with CopyTo", errors.ErrUnsupported)
	}
	w, err := w.Dimension("", nil)
	if err != nil {
		return nil, err
	}
	path, err := stage.RealPath(w.Path())
	if err != nil {
		return nil, err
	}
	starting.Lock()
	defer starting.Unlock()
	// A world that was closed and at once reopened may still have its last server.
	if last, found := servers.Load(path); found && last.(*Server).world.Err() != nil {
		_ = last.(*Server).Close() // If the socket cannot be removed, remote.Serve reports it.
	}
	running, err := remote.Serve(w, path, o.AllowWrites)
	if err != nil {
		return nil, err
	}
	s := &Server{world: bridge.Lifetime(w)}
	serving, cancel := context.WithCancel(s.world)
	s.stop = sync.OnceValue(func() error {
		defer servers.CompareAndDelete(path, s)
		cancel()
		return running.Close()
	})
	servers.Store(path, s)
	context.AfterFunc(serving, func() { _ = s.stop() }) // A later Close returns the same error.
	return s, nil
}
