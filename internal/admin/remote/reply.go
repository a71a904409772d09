package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
)

// A reply is the server's side of one call.
type reply struct {
	conn     io.ReadWriter
	reported time.Time
}

// run runs a request and sends its data, progress and result. The caller sends any error.
func (r *reply) run(ctx context.Context, s *Server, body []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // A bug in an admin request must not crash the game.
			err = fmt.Errorf("a fault in the server's voxeldb: %v", cause)
		}
	}()
	var req request
	if err := json.Unmarshal(body, &req); err != nil {
		return fmt.Errorf("%w: %w", errProtocol, err)
	}
	if call := editCalls[req.Route]; call != nil {
		return r.edit(ctx, s, req, call)
	}
	ctx = s.untilHangUp(ctx, r.conn)
	if name, found := strings.CutPrefix(req.Route, mapPrefix); found {
		return outcomeOf(struct{}{}, r.sendMapData(ctx, s.world, name, req.Query)).sendTo(r)
	}
	return r.read(ctx, s.local, req).sendTo(r)
}

func (r *reply) read(ctx context.Context, w access.World, req request) answer {
	if route, found := strings.CutPrefix(req.Route, pastPrefix); found && req.Past != nil {
		return r.readContent(ctx, w.AsOf(*req.Past), route, req)
	}
	switch req.Route {
	case infoRoute:
		return outcomeOf(w.Info(ctx))
	case historyRoute:
		return outcomeOf(w.History(ctx))
	case logRoute:
		return outcomeOf(w.Log(ctx, string(req.Dimension), req.Filter, req.Limit, r.sendEntry))
	case planUndoRoute:
		return outcomeOf(w.PlanUndo(ctx, string(req.Dimension), req.Filter, req.Force))
	}
	return r.readContent(ctx, w, req.Route, req)
}

func (r *reply) readContent(ctx context.Context, w access.Content, route string, req request) answer {
	var progress store.Progress
	if req.Progress {
		progress = r.progress
	}
	switch dimension, data := w.In(string(req.Dimension)), (&dataWriter{conn: r.conn}); route {
	case blocksRoute:
		return outcomeOf(w.Blocks(ctx, req.Unused, progress))
	case peekRoute:
		return outcomeOf(w.Peek(ctx, req.At))
	case renderRoute:
		return outcomeOf(r.sendPixels(w.Render(ctx, req.View, progress)))
	case dimensionBlocksRoute:
		return outcomeOf(dimension.Blocks(ctx, req.Unused, progress))
	case dimensionPeekRoute:
		return outcomeOf(dimension.Peek(ctx, req.At))
	case dimensionRenderRoute, renderBelowRoute:
		return outcomeOf(r.sendPixels(dimension.Render(ctx, req.View, progress)))
	case digestRoute:
		return outcomeOf(w.Digest(ctx, progress))
	case backupRoute, bareBackupRoute:
		return outcomeOf(w.Backup(ctx, data, backup.Options{Since: req.Since, WithoutHistory: route == bareBackupRoute, Progress: progress}))
	case partRoute:
		return outcomeOf(struct{}{}, w.Read(ctx, req.Part, func(w *store.World) error { return req.Part.Write(ctx, data, w) }))
	}
	return outcomeOf(struct{}{}, fmt.Errorf("%w: the server does not know %q; upgrade the server, or use the voxeldb that it was built with", errors.ErrUnsupported, req.Route))
}

// sendEntry uses msgpack, as JSON would alter an actor's name that is not UTF-8.
func (r *reply) sendEntry(e inspect.Entry) error {
	body, err := msgpack.Marshal(e)
	if err != nil {
		return err
	}
	return writeFrame(r.conn, dataFrame, body)
}

func (r *reply) progress(done, total int64) {
	const interval = 100 * time.Millisecond
	if done == total || time.Since(r.reported) >= interval {
		r.reported = time.Now()
		_ = send(r, progressFrame, [2]int64{done, total}) // If the client has gone, the call is cancelled.
	}
}

func (r *reply) sendPixels(m *store.Map, err error) (mapResult, error) {
	if err != nil {
		return mapResult{}, err
	}
	_, err = (&dataWriter{conn: r.conn}).Write(m.Image.Pix)
	return mapResult{m.Box, m.Scale, m.Image.Rect.Dx(), m.Image.Rect.Dy()}, err
}

// An answer sends the result of a call, or returns its error.
type answer interface{ sendTo(*reply) error }

// An outcome is what a method of [access.World] or [access.Editor] returned.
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
