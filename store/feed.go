package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Change says what one commit wrote. It has no values: read them in a View,
// which sees this commit or a later one.
type Change struct {
	Cursor     Cursor
	Chunks     []ChunkChange
	Records    []string // the keys that were set or deleted
	BlockTable bool     // it changed
}

// A ChunkChange is one chunk's part of a [Change].
type ChunkChange struct {
	Pos chunk.Pos
	// Cells holds every cell that changed, in world coordinates: a box of one
	// for a poke. A chunk that was set, deleted or densely edited is one box.
	Cells      []voxel.Box
	Components bool // some component of the chunk or its cells changed
	Deleted    bool
}

// A Subscription reads a world's commits in order, each once it is visible to
// Views. It holds nothing and delays nothing, so it needs no closing. It belongs
// to one goroutine.
type Subscription struct {
	world  *World
	commit uint64
	boxed  bool
	spans  []space.Span
}

// Subscribe returns a subscription to the commits after from, which is usually
// the [Tx.Cursor] of the View that read the state to be kept up to date.
//
// The world remembers [Options.FeedBytes] of recent commits. A subscriber that
// needs an older one gets [ErrBehind]. It catches up by opening a View, asking
// [Tx.ChunksChangedSince] its [Subscription.Cursor], and subscribing from that View.
//
// A change has the chunks of this dimension alone, and the records and block table of the world.
func (w *World) Subscribe(from Cursor) (*Subscription, error) {
	if err := cmp.Or(w.err(), w.checkCursor(from, w.engine.Stats().Head)); err != nil {
		return nil, named(w.path, err)
	}
	return &Subscription{world: w, commit: max(from.Commit, w.dimension.Created)}, nil
}

// SubscribeBox is [World.Subscribe] for the changes to cells in b and to the
// components of chunks that b touches. It leaves out records, the block table
// and commits that have nothing else. Its cost follows what changed in b, however
// large the commit.
func (w *World) SubscribeBox(from Cursor, b voxel.Box) (*Subscription, error) {
	spans, err := space.Split(w.Shape(), b)
	if err != nil {
		return nil, named(w.path, err)
	}
	s, err := w.Subscribe(from)
	if err == nil {
		s.boxed, s.spans = true, spans
	}
	return s, err
}

// Cursor returns the last commit that s has returned or passed over.
func (s *Subscription) Cursor() Cursor { return s.world.cursorAt(s.commit) }

// Poll returns the next change, if there is one, without waiting. After the last
// commit of a closed world it returns [ErrClosed].
func (s *Subscription) Poll() (c Change, found bool, err error) {
	c, more, err := s.advance()
	return c, more == nil && err == nil, err
}

// Next is [Subscription.Poll], but waits for a change or for ctx.
func (s *Subscription) Next(ctx context.Context) (Change, error) {
	for {
		c, more, err := s.advance()
		if more == nil {
			return c, err
		}
		select {
		case <-more:
		case <-s.world.closed:
		case <-s.world.dimension.lifetime.Done():
		case <-ctx.Done():
			return Change{}, ctx.Err()
		}
	}
}

// advance returns the next change, or an error, or else what to wait for.
func (s *Subscription) advance() (Change, <-chan struct{}, error) {
	for {
		rec, more, err := s.world.engine.Feed.After(s.commit)
		// After the fetch: once a dimension is dropped, later commits may be another's. A
		// world that has closed still delivers its last commits.
		if closed := s.world.handleErr(); closed != nil {
			more, err = nil, closed
		}
		if err != nil || more != nil {
			return Change{}, more, named(s.world.path, err)
		}
		c, err := s.describe(rec)
		if err != nil {
			return Change{}, nil, named(s.world.path, err)
		}
		if s.commit++; !s.boxed || len(c.Chunks) > 0 {
			c.Cursor = s.Cursor()
			return c, nil, nil
		}
	}
}

func (s *Subscription) describe(rec journal.Record) (Change, error) {
	var c Change
	places := map[chunk.Pos]int{}
	entries := rec.Entries()
	if s.boxed {
		entries = s.world.engine.Feed.Touching(s.commit+1, rec, s.spans)
	}
	for e, err := range entries {
		switch kind := e.Key.Kind(); {
		case err != nil:
			return Change{}, err
		case kind.Spatial() && e.Key.Dimension() != s.world.dimension.Number:
		case kind.Spatial():
			if part, wanted := s.describeChunk(e); wanted {
				c.add(part, e.Key.Pos(), places)
			}
		case s.boxed:
		case kind == item.Record:
			c.Records = append(c.Records, e.Key.Name())
		case kind == item.Blocks:
			c.BlockTable = true
		}
	}
	slices.Sort(c.Records)
	return c, nil
}

// add merges the cells and the components of a chunk into one ChunkChange.
func (c *Change) add(part ChunkChange, wrapped chunk.Pos, places map[chunk.Pos]int) {
	i, seen := places[wrapped]
	if !seen {
		places[wrapped], c.Chunks = len(c.Chunks), append(c.Chunks, part)
		return
	}
	whole := &c.Chunks[i]
	whole.Cells = append(whole.Cells, part.Cells...)
	whole.Components, whole.Deleted = whole.Components || part.Components, whole.Deleted || part.Deleted
}

func (s *Subscription) describeChunk(e journal.Entry) (c ChunkChange, wanted bool) {
	spans, at := s.spans, e.Key.Pos()
	if !s.boxed {
		spans = []space.Span{{Box: s.world.Shape().Bounds()}}
	}
	for _, span := range spans {
		if !span.Touches(at) {
			continue
		}
		piece := span.Piece(at)
		if !piece.Again {
			c.Pos = chunk.Of(piece.Origin)
		}
		if e.Key.Kind() == item.Components {
			c.Components = true
			continue
		}
		c.Deleted = e.Edits.Deletes()
		for b := range e.Edits.Boxes() {
			if b = b.Intersect(piece.Local); !b.Empty() {
				c.Cells = append(c.Cells, b.Add(piece.Origin))
			}
		}
	}
	return c, c.Components || len(c.Cells) > 0
}
