package surface

import (
	"cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Memo resolves single columns. It remembers the chunks that one has passed through,
// so that its neighbours can skip them. One transaction uses it at a time, and must
// tell it of each chunk that it writes. The zero value is empty.
type Memo struct{ spans ordered.Set[span] }

// mostSpans bounds the memory of a Memo, which starts afresh when it gets there.
const mostSpans = 1 << 14

// A span is the chunks under a patch from top down to bottom, inclusive.
type span struct {
	patch       item.Key
	top, bottom int               // in chunks
	occupied    heights.ColumnSet // the columns that may have a surface block in it
}

// Compare orders the spans of each patch from the highest down.
func (s span) Compare(t span) int {
	return cmp.Or(s.patch.Compare(t.patch), cmp.Compare(t.bottom, s.bottom))
}

func chunkY(y int32) int { return chunk.Of(voxel.At(0, int(y), 0)).Y }

// Column resolves c, which is at x, z in the patch with the given key.
func (m *Memo) Column(w item.Reader, patch item.Key, c heights.Column, x, z int) (heights.Column, error) {
	for c.Unresolved {
		c.Y = m.skip(patch, c.Y, x, z)
		canSkip := false
		err := descend(w, patch, c.Y, func(s heights.Slab) (int32, bool) {
			top := chunkY(c.Y)
			if c = s.Resolve(c, x, z); c.Unresolved {
				m.passed(patch, top, s)
				canSkip = m.skip(patch, c.Y, x, z) != c.Y
			}
			return c.Y, c.Unresolved && !canSkip
		})
		if err != nil || c.Unresolved && !canSkip {
			return heights.Column{}, err
		}
	}
	return c, nil
}

// skip lowers y past the spans that are known to have no surface at x, z.
func (m *Memo) skip(patch item.Key, y int32, x, z int) int32 {
	for s := range m.spans.From(span{patch: patch, bottom: chunkY(y)}) {
		if s.patch != patch || s.top < chunkY(y) || s.occupied.Has(x, z) {
			break
		}
		y = int32(s.bottom*chunk.Size - 1)
	}
	return y
}

// passed notes that a column has passed through a slab, and through no other stored
// chunk from top down. Only when that happens again is it worth looking at the whole slab.
func (m *Memo) passed(patch item.Key, top int, slab heights.Slab) {
	s := span{patch, top, chunkY(int32(slab.Base)), heights.AllColumns()}
	if _, again := m.at(patch, s.bottom); again {
		s.occupied = slab.Occupied()
	}
	m.cut(patch, s.top, s.bottom)
	if above, found := m.at(patch, s.top+1); found && above.occupied == s.occupied {
		m.spans.Delete(above)
		s.top = above.top
	}
	if m.spans.Len() >= mostSpans {
		*m = Memo{}
	}
	m.spans.Add(s)
}

// at returns the span that holds a chunk.
func (m *Memo) at(patch item.Key, y int) (span, bool) {
	s, found := m.spans.Ceiling(span{patch: patch, bottom: y})
	return s, found && s.patch == patch && s.top >= y
}

// Forget must be told of a chunk's key when its cells may change. M may be nil.
func (m *Memo) Forget(k item.Key) {
	if m != nil {
		m.forget(k)
	}
}

func (m *Memo) forget(k item.Key) { m.cut(k.Sibling(item.Heights), k.Pos().Y, k.Pos().Y) }

// cut takes the chunks from top down to bottom out of every span.
func (m *Memo) cut(patch item.Key, top, bottom int) {
	for {
		s, found := m.spans.Ceiling(span{patch: patch, bottom: top})
		if !found || s.patch != patch || s.top < bottom {
			return
		}
		if m.spans.Delete(s); s.top > top {
			m.spans.Add(span{patch, s.top, top + 1, s.occupied})
		}
		if s.bottom < bottom {
			m.spans.Add(span{patch, bottom - 1, s.bottom, s.occupied})
		}
	}
}
