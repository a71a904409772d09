// Package remote is the protocol of the admin socket. Its [Server] answers for a world that a game
// has open, and its client is an [access.World] and an [access.Editor] that asks that server.
//
// [Open] and [OpenEditor] use the client only if the world is in use, so a command works the same
// either way. The frames and the routes are described in protocol.go.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
)

// ErrUnreachable accompanies [store.ErrLocked] when a world is in use and its admin
// socket cannot be used either.
var ErrUnreachable = errors.New("its server cannot be reached")

// Open opens the world at path for reading or, if it is in use, finds its server.
func Open(ctx context.Context, path string) (access.World, error) {
	w, err := store.OpenContext(ctx, path, new(access.ReadOptions()))
	if err == nil {
		return access.NewLocal(w, path), nil
	}
	if !errors.Is(err, store.ErrLocked) || dburl.Is(path) { // a world in a database has no socket
		return nil, err
	}
	return reachServer(ctx, path, "admin.Serve(world)")
}

// OpenEditor opens the world at path for writing or, if it is in use, finds its server.
func OpenEditor(ctx context.Context, path string) (access.Editor, error) {
	w, err := store.OpenContext(ctx, path, &store.Options{MustExist: true})
	if err == nil {
		return access.NewLocal(w, path), nil
	}
	if !errors.Is(err, store.ErrLocked) || dburl.Is(path) { // a world in a database has no socket
		return nil, err
	}
	return reachServer(ctx, path, serveWrites)
}

// reachServer finds the server of a world in use. If it has no socket, the error advises a call.
func reachServer(ctx context.Context, path, serve string) (client, error) {
	c, err := findServer(ctx, path)
	switch {
	case err == nil:
		return c, nil
	case errors.Is(err, socket.ErrNoListener):
		err = fmt.Errorf("it has no admin socket; have it call %s from package store/admin, or stop it", serve)
	case errors.Is(err, fs.ErrPermission):
		err = fmt.Errorf("%w; run this as the user that the server runs as", err)
	case errors.Is(err, errors.ErrUnsupported):
		//nolint:errorlint // callers take an ErrUnsupported for a server that is too old
		err = fmt.Errorf("%v; stop the server", err)
	}
	return client{}, fmt.Errorf("%s: %w, and %w: %w", path, store.ErrLocked, ErrUnreachable, err)
}

func findServer(ctx context.Context, path string) (client, error) {
	resolved, err := stage.RealPath(path)
	if err != nil {
		return client{}, err
	}
	conn, err := socket.Dial(ctx, resolved)
	if err != nil {
		return client{}, err
	}
	return client{path: path, resolved: resolved}, conn.Close()
}
