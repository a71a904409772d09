package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Step is one change to a world. Each sees what those before it made.
// The functions given to steps are called from one goroutine at a time, and
// their errors abandon the rewrite.
type Step struct {
	name  string
	alone bool // it cannot share a pass over the world with other steps

	// A step has plan if it changes what the dimensions share, and otherwise planIn.
	plan       func(p *pass, name string) error
	planIn     func(p *dimensionPass, name string) error
	dimension  string // the one that planIn is called for,
	everywhere bool   // unless it is called for all
}

// In returns the step for one dimension, which leaves the others whole. If the world
// lacks that dimension, the rewrite fails with [store.ErrNoDimension].
//
// Without In, [Reshape], [Trim], [TrimFunc] and [Func] are for the main dimension, and
// [RewriteComponents] and [DropComponents] for all. Steps that change blocks or records
// always cover the whole world, so with In they fail the rewrite.
func (s Step) In(dimension string) Step {
	if s.plan != nil {
		s.plan = func(*pass, string) error {
			return fmt.Errorf("it cannot be limited to dimension %q, as all share the block table and the records", dimension)
		}
	}
	s.dimension, s.everywhere = dimension, false
	return s
}

// replacement returns the stored form of what a step's function returned.
func replacement(v any, err error) (components.Raw, error) {
	if v == nil || err != nil {
		return nil, err
	}
	return components.Marshal(v)
}

// A Component is one that [RewriteComponents] has found.
type Component struct {
	Chunk chunk.Pos
	Cell  *voxel.Pos // nil if it is on the whole chunk
	Value components.Raw

	Dimension string // "" is the main one
}

// RewriteComponents passes every component of a name, on cells and on chunks of every
// dimension, through fn, which returns what to store in its place: a [components.Raw]
// or any other value to marshal, or nil to delete it.
func RewriteComponents(name string, fn func(old Component) (any, error)) Step {
	return Step{name: fmt.Sprintf("components %q", name), everywhere: true, planIn: func(p *dimensionPass, step string) error {
		p.chunkEdits = append(p.chunkEdits, func(c *chunkData) error {
			for entry := range c.components.All() {
				if entry.Name != name {
					continue
				}
				var err error
				old := Component{Chunk: c.pos, Cell: c.cellOf(entry.Owner), Value: slices.Clone(entry.Value), Dimension: p.name}
				if entry.Value, err = replacement(fn(old)); entry.Value == nil {
					c.components.Delete(entry.Owner, name)
				} else {
					err = c.components.Put(entry)
				}
				if err != nil {
					return fmt.Errorf("%s: %s: %w", step, c.describe(entry.Owner), err)
				}
			}
			return nil
		})
		return arg.CheckName(name)
	}}
}

// DropComponents deletes every component of a name.
func DropComponents(name string) Step {
	return RewriteComponents(name, func(Component) (any, error) { return nil, nil })
}

// RewriteRecords passes every record whose key starts with prefix through fn,
// whose result is as for [RewriteComponents].
func RewriteRecords(prefix string, fn func(old store.Record) (any, error)) Step {
	return Step{name: fmt.Sprintf("records %q", prefix), plan: func(p *pass, step string) error {
		p.recordEdits = append(p.recordEdits, func(r *store.Record) (err error) {
			if r.Value == nil || !strings.HasPrefix(r.Key, prefix) {
				return nil
			}
			if r.Value, err = replacement(fn(store.Record{Key: r.Key, Value: slices.Clone(r.Value)})); err != nil {
				return fmt.Errorf("%s: record %q: %w", step, r.Key, err)
			}
			return nil
		})
		return nil
	}}
}

// DropRecords deletes every record whose key starts with prefix.
func DropRecords(prefix string) Step {
	return RewriteRecords(prefix, func(store.Record) (any, error) { return nil, nil })
}

// TrimFunc keeps the chunks for which keep returns true, in one dimension: see [Step.In].
// It is given that dimension as it is before the step, to look at whatever it likes.
//
// If any chunk of a Minecraft column is kept, so is the column's data, on a chunk at y = 0
// that may be only air. Entities and ticks in the chunks that are left out are dropped.
func TrimFunc(keep func(tx *store.Tx, p chunk.Pos) (bool, error)) Step {
	return Step{name: "trim", alone: true, planIn: func(p *dimensionPass, step string) error {
		p.keep = func(at chunk.Pos) (bool, error) {
			kept, err := keep(p.source, at)
			return kept, within(fmt.Sprintf("%s: chunk %v", step, at), err)
		}
		return nil
	}}
}

// Func runs fn on a copy of the world, for whatever no other step does. It may
// commit any number of Updates, and add, rename or drop dimensions. It must not close the world.
func Func(fn func(ctx context.Context, w *store.World) error) Step {
	return Step{name: "function", alone: true, planIn: func(p *dimensionPass, step string) error {
		p.after = func(ctx context.Context, w *store.World) error { return within(step, fn(ctx, w)) }
		return nil
	}}
}

// within prefixes err, unless it is nil, with the place where it happened.
func within(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}
