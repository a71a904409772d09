package access

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/socket"
	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

// client is a [World] that a server has open.
type client struct {
	path     string // as it was given
	resolved string // from stage.RealPath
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
	return client{path, resolved}, conn.Close()
}

func (c client) Info(ctx context.Context) (*inspect.Summary, error) {
	s, err := call[inspect.Summary](ctx, c, request{Route: infoRoute}, io.Discard, nil)
	if s.Path = c.path; s.Dimensions == nil { // The server is older than dimensions, so its world has only one.
		s.Dimensions = []inspect.Dimension{{Shape: s.Shape, Chunks: s.Chunks, Regions: s.Regions, Extent: s.Extent}}
	}
	return &s, err
}

func (c client) Blocks(ctx context.Context, unused bool, progress store.Progress) (*inspect.BlockCounts, error) {
	return call[*inspect.BlockCounts](ctx, c, request{Route: blocksRoute, Unused: unused}, io.Discard, progress)
}

func (c client) Peek(ctx context.Context, p voxel.Pos) (*inspect.Cell, error) {
	return call[*inspect.Cell](ctx, c, request{Route: peekRoute, At: p}, io.Discard, nil)
}

func (c client) Render(ctx context.Context, view View, progress store.Progress) (*store.Map, error) {
	return c.render(ctx, request{Route: renderRoute, View: view}, progress)
}

func (c client) render(ctx context.Context, req request, progress store.Progress) (*store.Map, error) {
	var pixels bytes.Buffer
	m, err := call[mapResult](ctx, c, req, &pixels, progress)
	if err != nil {
		return nil, err
	}
	img := &image.NRGBA{Pix: pixels.Bytes(), Stride: 4 * m.Width, Rect: image.Rect(0, 0, m.Width, m.Height)}
	if m.Width < 0 || img.Stride*m.Height != len(img.Pix) {
		return nil, fmt.Errorf("%s: %w: the map is not of the size that it gave", c.path, errProtocol)
	}
	return &store.Map{Image: img, Box: m.Box, Scale: m.Scale}, nil
}

func (c client) Digest(ctx context.Context, progress store.Progress) (Digest, error) {
	return call[Digest](ctx, c, request{Route: digestRoute}, io.Discard, progress)
}

func (c client) Backup(ctx context.Context, dst io.Writer, since *backup.Info, progress store.Progress) (backup.Info, error) {
	return call[backup.Info](ctx, c, request{Route: backupRoute, Since: since}, dst, progress)
}

func (client) Close() error { return nil }

// call sends a request, copies the reply's data to a writer, and returns its result.
func call[T any](ctx context.Context, c client, req request, data io.Writer, progress store.Progress) (result T, err error) {
	req.Progress = progress != nil
	body, err := c.exchange(ctx, req, data, progress)
	if err != nil {
		return result, cmp.Or(ctx.Err(), err)
	}
	return result, c.protocolError(json.Unmarshal(body, &result))
}

// exchange returns the body of the result frame.
func (c client) exchange(ctx context.Context, req request, data io.Writer, progress store.Progress) ([]byte, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return nil, err
	}
	conn, err := socket.Dial(ctx, c.resolved)
	if err != nil {
		return nil, c.connectionError(err)
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	if err := writeFrame(conn, requestFrame, body); err != nil {
		return nil, c.connectionError(err)
	}
	for err == nil {
		var kind byte
		if kind, body, err = readFrame(conn, body, maxReplyBytes); err != nil {
			return nil, c.connectionError(err)
		}
		switch kind {
		case dataFrame:
			_, err = data.Write(body)
		case progressFrame:
			var p [2]int64
			if err = c.protocolError(json.Unmarshal(body, &p)); err == nil && progress != nil {
				progress(p[0], p[1])
			}
		case resultFrame:
			return body, nil
		case errorFrame:
			failure := new(remoteError)
			err = cmp.Or(c.protocolError(json.Unmarshal(body, failure)), error(failure))
		default:
			err = c.protocolError(fmt.Errorf("it sent a frame of kind %q", kind))
		}
	}
	return nil, err
}

// connectionError explains a failure of the connection.
func (c client) connectionError(err error) error {
	if errors.Is(err, errProtocol) {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		err = e.Err // Drop the address, which is the socket's temporary name.
	}
	//nolint:errorlint // an io.EOF must not be mistaken for the end of a backup that is being piped
	return fmt.Errorf("%s: %w: its server hung up before it had answered (%v); try again", c.path, store.ErrClosed, err)
}

// protocolError marks err, unless it is nil, as a reply that could not be understood.
func (c client) protocolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w: %w", c.path, errProtocol, err)
}
