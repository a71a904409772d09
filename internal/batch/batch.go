// Package batch commits any amount of writing in Updates of a bounded size.
package batch

import (
	"context"

	"github.com/voxeldb/voxeldb/internal/base/parallel"
	"github.com/voxeldb/voxeldb/store"
)

const (
	defaultMaxBytes = 32 << 20
	writeBytes      = 1 << 10 // memory counted for each write, on top of its own
)

// A Writer queues writes, and runs them in order, many to an Update. It must not
// be used from two goroutines at once.
type Writer struct {
	ctx      context.Context
	world    *store.World
	maxBytes int

	prepares []func()
	writes   []func(*store.Tx) error
	bytes    int
}

// New returns a Writer that commits whenever 32 MiB of writes are queued.
func New(w *store.World) *Writer { return NewSize(context.Background(), w, defaultMaxBytes) }

// NewSize returns a Writer that commits whenever maxBytes of writes are queued,
// and that fails once ctx is done.
func NewSize(ctx context.Context, w *store.World, maxBytes int) *Writer {
	return &Writer{ctx: ctx, world: w, maxBytes: maxBytes}
}

// Add queues a write that needs about the given bytes of memory. If that fills the
// queue, Add commits it, so the error may be that of an earlier write.
func (b *Writer) Add(bytes int, write func(*store.Tx) error) error {
	b.writes = append(b.writes, write)
	if b.bytes += writeBytes + bytes; b.bytes < b.maxBytes {
		return nil
	}
	return b.Flush()
}

// AddPrepared is [Writer.Add] for a write with a CPU-bound first step. The prepare
// functions of one batch run in parallel, before any of its writes.
func (b *Writer) AddPrepared(bytes int, prepare func(), write func(*store.Tx) error) error {
	b.prepares = append(b.prepares, prepare)
	return b.Add(bytes, write)
}

// Flush commits the queued writes in one Update.
func (b *Writer) Flush() error {
	prepares, writes := b.prepares, b.writes
	b.prepares, b.writes, b.bytes = nil, nil, 0
	err := parallel.For(len(prepares), 0, func(i int) error {
		prepares[i]()
		return b.ctx.Err()
	})
	if err != nil {
		return err
	}
	return b.world.UpdateContext(b.ctx, func(tx *store.Tx) error {
		for i, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
			writes[i] = nil // The transaction has its own copy, so free the write's data.
		}
		return nil
	})
}
