package access

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/store"
)

// A reply is the server's side of one call. Writing to it sends data frames.
type reply struct {
	conn     io.Writer
	reported time.Time
}

// answer runs a request and sends its data, progress and result. The caller sends any error.
func (r *reply) answer(ctx context.Context, w World, body []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // A bug in an admin request must not crash the game.
			err = fmt.Errorf("a fault in the server's voxeldb: %v", cause)
		}
	}()
	var req request
	if err := json.Unmarshal(body, &req); err != nil {
		return fmt.Errorf("%w: %w", errProtocol, err)
	}
	var progress store.Progress
	if req.Progress {
		progress = r.progress
	}
	switch dimension := w.In(string(req.Dimension)); req.Route {
	case infoRoute:
		return outcomeOf(w.Info(ctx)).sendTo(r)
	case blocksRoute:
		return outcomeOf(w.Blocks(ctx, req.Unused, progress)).sendTo(r)
	case peekRoute:
		return outcomeOf(w.Peek(ctx, req.At)).sendTo(r)
	case renderRoute:
		return outcomeOf(r.sendPixels(w.Render(ctx, req.View, progress))).sendTo(r)
	case dimensionBlocksRoute:
		return outcomeOf(dimension.Blocks(ctx, req.Unused, progress)).sendTo(r)
	case dimensionPeekRoute:
		return outcomeOf(dimension.Peek(ctx, req.At)).sendTo(r)
	case dimensionRenderRoute:
		return outcomeOf(r.sendPixels(dimension.Render(ctx, req.View, progress))).sendTo(r)
	case digestRoute:
		return outcomeOf(w.Digest(ctx, progress)).sendTo(r)
	case backupRoute:
		return outcomeOf(w.Backup(ctx, r, req.Since, progress)).sendTo(r)
	}
	return fmt.Errorf("%w: the server does not know %q; upgrade the server, or use the voxeldb that it was built with", errors.ErrUnsupported, req.Route)
}

func (r *reply) Write(p []byte) (n int, err error) {
	const largest = 256 << 10
	for piece := range slices.Chunk(p, largest) {
		if err := writeFrame(r.conn, dataFrame, piece); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

func (r *reply) progress(done, total int64) {
	const interval = 100 * time.Millisecond
	if done == total || time.Since(r.reported) >= interval {
		r.reported = time.Now()
		_ = send(r, progressFrame, [2]int64{done, total}) // If the client has gone, serveConn cancels the call.
	}
}

func (r *reply) sendPixels(m *store.Map, err error) (mapResult, error) {
	if err != nil {
		return mapResult{}, err
	}
	_, err = r.Write(m.Image.Pix)
	return mapResult{m.Box, m.Scale, m.Image.Rect.Dx(), m.Image.Rect.Dy()}, err
}

// An outcome is what a method of [World] returned.
type outcome[T any] struct {
	result T
	err    error
}

func outcomeOf[T any](result T, err error) outcome[T] { return outcome[T]{result, err} }

func (o outcome[T]) sendTo(r *reply) error {
	if o.err != nil {
		return o.err
	}
	return send(r, resultFrame, o.result)
}

func send[T any](r *reply, kind byte, message T) error {
	var encoded bytes.Buffer
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false) // components are printed as they arrive
	if err := enc.Encode(message); err != nil {
		return err
	}
	body := encoded.Bytes()
	if len(body) > maxReplyBytes {
		return fmt.Errorf("the answer is %w for the admin socket; ask a backup of the world instead", store.ErrTooLarge)
	}
	return writeFrame(r.conn, kind, body)
}
