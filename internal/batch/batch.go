// Package batch commits any amount of writing in Updates of a bounded size.
package batch

import "github.com/voxeldb/voxeldb/store"

const (
	maxBytes   = 32 << 20
	writeBytes = 1 << 10 // the least that a write costs
)

// A Writer collects writes, and runs them in order.
type Writer struct {
	world  *store.World
	writes []func(*store.Tx) error
	bytes  int
}

// New returns a Writer to a world.
func New(w *store.World) *Writer { return &Writer{world: w} }

// Add queues a write that takes about so much memory, and may commit the queue.
func (b *Writer) Add(bytes int, write func(*store.Tx) error) error {
	b.writes = append(b.writes, write)
	if b.bytes += writeBytes + bytes; b.bytes < maxBytes {
		return nil
	}
	return b.Flush()
}

// Flush commits the queue.
func (b *Writer) Flush() error {
	writes := b.writes
	b.writes, b.bytes = nil, 0
	return b.world.Update(func(tx *store.Tx) error {
		for _, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
}
