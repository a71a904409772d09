package mapdata

import (
	"context"
	"errors"
	"image"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// A ChangesRequest asks where cells have changed since a commit. It is answered from the
// commit stamps in the index, so its cost follows what changed.
type ChangesRequest struct {
	Dimension string
	Since     store.Cursor
	Within    []Area
	// HistoryWithin is where to look for chunks whose settled history has been written. That is how
	// renaming or forgetting an actor shows, but settling and expiry look the same.
	HistoryWithin []Area
	// Read are other commits that the viewer has drawn from. A crash or a restore may lose those, and keep Since.
	Read []store.Cursor
}

// Changed is the answer to [Changes].
type Changed struct {
	State State
	Shape schema.Shape
	Areas []Area // they may hold more than what changed

	// Reset is set if anything may look different: a cursor is not one of this world's,
	// the block table has changed, or the dimension's name may be another's.
	Reset      bool
	Dimensions bool // the table of them has changed
}

const (
	mostChangedAreas  = 1024
	mostChangedChunks = 1 << 18
)

func changes(ctx context.Context, w *store.World, req ChangesRequest) (Changed, error) {
	return view(ctx, w, Layer{Dimension: req.Dimension}, func(tx *store.Tx) (c Changed, err error) {
		c.Shape = tx.Shape()
		if c.State, err = stateOf(tx); err != nil || req.Since == c.State.Cursor && len(req.Read) == 0 {
			return c, err
		}
		if err = c.find(tx, req); errors.Is(err, store.ErrUnknownCursor) {
			c.Reset, c.Areas, err = true, nil, nil
		}
		return c, err
	})
}

func (c *Changed) find(tx *store.Tx, req ChangesRequest) error {
	if req.Since.Epoch == 0 {
		return store.ErrUnknownCursor
	}
	for _, known := range append(req.Read, req.Since) {
		if err := bridge.CheckCursor(tx, known.Epoch, known.Commit); err != nil {
			return err
		}
	}
	snap, since := bridge.SnapshotOf(tx), req.Since.Commit
	hasChanged := func(k item.Key) bool {
		stamp, err := snap.Stat(k)
		return err != nil || stamp.Commit > since
	}
	c.Dimensions = hasChanged(item.DimensionsKey)
	if c.Reset = c.Dimensions && req.Dimension != "" || hasChanged(item.Named(item.Blocks, "")); c.Reset {
		return nil
	}
	found, b := areaSet{areas: map[image.Point]Area{}}, newBudget(mostChangedChunks, finalTime)
	// collect adds the chunks in an area that the changed items among some keys are about.
	collect := func(within Area, keys item.Range, chunkOf func(item.Key) (item.Key, bool)) error {
		chunks := keysIn(tx, item.Cells, within)
		for stamp, err := range snap.Changes(keys, since) {
			if err != nil && !errors.Is(err, store.ErrCorrupt) {
				return bridge.Fail(tx, err)
			}
			if err != nil || !b.spend() {
				c.Areas = append(c.Areas, within.Intersect(AreaOf(c.Shape)))
				break
			}
			if k, ok := chunkOf(stamp.Key); ok && chunks.Has(k) {
				found.add(areaAt(k))
			}
		}
		return nil
	}
	for _, within := range req.Within {
		if err := collect(within, keysIn(tx, item.Cells, within), func(k item.Key) (item.Key, bool) { return k, true }); err != nil {
			return err
		}
	}
	for _, within := range req.HistoryWithin {
		if err := collect(within, past.Segments, past.SubjectOf); err != nil {
			return err
		}
	}
	c.Areas = slices.AppendSeq(c.Areas, maps.Values(found.areas))
	horizon, err := snap.Horizon()
	if err == nil && since < horizon { // Deletions may have been missed.
		return store.ErrUnknownCursor
	}
	return bridge.Fail(tx, err)
}

// An areaSet joins the areas in each square of a grid, which it makes coarser whenever there are too many.
type areaSet struct {
	shift int
	areas map[image.Point]Area
}

func (s *areaSet) add(a Area) {
	square := image.Pt(a.Min.X>>s.shift, a.Min.Y>>s.shift)
	if s.areas[square] = s.areas[square].Union(a); len(s.areas) > mostChangedAreas {
		fine := s.areas
		s.shift, s.areas = s.shift+1, map[image.Point]Area{}
		for _, a := range fine {
			s.add(a)
		}
	}
}
