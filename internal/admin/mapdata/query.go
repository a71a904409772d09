// Package mapdata has the queries that the map viewer asks of a world. They run in whichever
// process has the world open, which may be a game, so each is one View that does a bounded amount
// of work and keeps no state. Caching, shading and encoding are left to the viewer.
//
// Requests and answers are msgpack maps, and the two ends may be different builds. So an answer may
// gain fields, but a request that changes its meaning needs a query with a new name.
package mapdata

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// A Source answers encoded queries about one world. It is safe for concurrent use.
type Source interface {
	Ask(ctx context.Context, name string, request []byte) (answer []byte, err error)
}

// ErrGone means that a source cannot reach its world now, but may be able to later.
var ErrGone = errors.New("the world cannot be reached")

// A Query is a kind of request, with the type of its answer.
type Query[Request, Answer any] struct{ name string }

// The queries.
var (
	Describe = newQuery("describe", describe)
	Changes  = newQuery("changes", changes)
	Extent   = newQuery("extent", extent)
	Sample   = newQuery("sample", sample)
	Column   = newQuery("column", column)
	Commit   = newQuery("commit", commit)
	Actors   = newQuery("actors", actors)
	Mark     = newQuery("mark", mark)
	Count    = newQuery("count", count)
)

var answerers = map[string]func(context.Context, *store.World, []byte) ([]byte, error){}

func newQuery[Request, Answer any](name string, run func(context.Context, *store.World, Request) (Answer, error)) Query[Request, Answer] {
	answerers[name] = func(ctx context.Context, w *store.World, encoded []byte) ([]byte, error) {
		var req Request
		if err := msgpack.Unmarshal(encoded, &req); err != nil {
			return nil, err
		}
		answer, err := run(ctx, w, req)
		if err != nil {
			return nil, err
		}
		return msgpack.Marshal(answer)
	}
	return Query[Request, Answer]{name}
}

// Name returns what a [Source] knows the query by.
func (q Query[Request, Answer]) Name() string { return q.name }

// Ask sends a request to a source.
func (q Query[Request, Answer]) Ask(ctx context.Context, s Source, req Request) (answer Answer, err error) {
	encoded, err := msgpack.Marshal(req)
	if err == nil {
		encoded, err = s.Ask(ctx, q.name, encoded)
	}
	if err == nil {
		err = msgpack.Unmarshal(encoded, &answer)
	}
	return answer, err
}

// Open is the [Source] of a world that this process has open.
type Open struct{ World *store.World }

// Timeout ends a query that has found no place to stop, such as a search of a long history that matches nothing.
const Timeout = 10 * time.Second

// Ask implements [Source].
func (o Open) Ask(ctx context.Context, name string, request []byte) ([]byte, error) {
	answerer := answerers[name]
	if answerer == nil {
		return nil, fmt.Errorf("%w: the server does not know the map query %.64q; upgrade the server", errors.ErrUnsupported, name)
	}
	limited, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	answer, err := answerer(limited, o.World, request)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the request is %w: it was stopped after %v; try a smaller area or period", store.ErrTooLarge, Timeout)
	}
	return answer, err
}

// A Layer says what a map shows.
type Layer struct {
	Dimension string
	Below     *int    // as in store.RenderOptions
	At        *uint64 // a past commit, or nil for the newest
}

// view runs fn in a View of a layer's dimension and commit, whose reads fail once ctx is done.
func view[T any](ctx context.Context, w *store.World, l Layer, fn func(*store.Tx) (T, error)) (result T, err error) {
	if w, err = w.Dimension(l.Dimension, &store.DimensionOptions{MustExist: true}); err != nil {
		return result, err
	}
	run := func(tx *store.Tx) (err error) {
		bridge.Interrupt(ctx, tx)
		result, err = fn(tx)
		return err
	}
	if l.At == nil {
		err = w.View(run)
		return result, err
	}
	var at store.Cursor
	err = w.View(func(tx *store.Tx) (err error) {
		at, err = history.CursorOf(tx, *l.At)
		return err
	})
	if err == nil {
		err = history.ViewAt(w, at, run)
	}
	if errors.Is(err, store.ErrNoDimension) {
		err = fmt.Errorf("dimension %.64q is newer than commit %d, so that past is %w", l.Dimension, *l.At, history.ErrNotKept)
	}
	return result, err
}

// A budget says when a query should stop, and answer with what it has.
type budget struct {
	steps    int
	deadline time.Time
}

// How long a budget lasts.
const (
	resumableTime = 100 * time.Millisecond // if the viewer can ask for the rest
	finalTime     = time.Second            // if it cannot
)

func newBudget(steps int, d time.Duration) *budget { return &budget{steps, time.Now().Add(d)} }

// spend counts a step that has been taken, and reports whether there may be another.
func (b *budget) spend() bool {
	if b.steps--; b.steps%16 == 0 {
		parallel.Yield()
	}
	return b.steps > 0 && time.Now().Before(b.deadline)
}
