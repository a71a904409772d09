package remote

import (
	"context"
	"io"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
)

func (c client) AsOf(p access.Past) access.Content {
	c.past = &p
	return c
}

func (c client) History(ctx context.Context) (inspect.History, error) {
	return call[inspect.History](ctx, c, request{Route: historyRoute}, io.Discard, nil)
}

func (c client) Log(ctx context.Context, dimension string, f inspect.Filter, limit int, emit func(inspect.Entry) error) (more bool, err error) {
	return call[bool](ctx, c, request{Route: logRoute, Dimension: inspect.Exact(dimension), Filter: f, Limit: limit}, entryReader(emit), nil)
}

// An entryReader is written one data frame at a time, and passes on the entry in each.
type entryReader func(inspect.Entry) error

func (emit entryReader) Write(frame []byte) (int, error) {
	var e inspect.Entry
	if err := msgpack.Unmarshal(frame, &e); err != nil {
		return 0, err
	}
	return len(frame), emit(e)
}

func (c client) PlanUndo(ctx context.Context, dimension string, f inspect.Filter, force bool) (*inspect.Undone, error) {
	return call[*inspect.Undone](ctx, c, request{Route: planUndoRoute, Dimension: inspect.Exact(dimension), Filter: f, Force: force}, io.Discard, nil)
}
