package gaps

import (
	"github.com/voxeldb/voxeldb/internal/base/ordered"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Gap is the keys from From up to but not including To. None of them has existed
// at any commit from Since on.
type Gap struct {
	From, To item.Key
	Since    uint64
}

// Compare orders gaps by their ends.
func (g Gap) Compare(h Gap) int { return g.To.Compare(h.To) }

// Has reports whether k is in g.
func (g Gap) Has(k item.Key) bool { return g.From.Compare(k) <= 0 && k.Compare(g.To) < 0 }

func (g Gap) memoryBytes() int64 {
	const overhead = 128
	return int64(overhead + len(g.From.Name()) + len(g.To.Name()))
}

func (g Gap) joined(h Gap) Gap {
	if h.From.Compare(g.From) < 0 {
		g.From = h.From
	}
	if h.To.Compare(g.To) > 0 {
		g.To = h.To
	}
	g.Since = max(g.Since, h.Since)
	return g
}

// A Set holds gaps that do not overlap. The zero value is empty. It is not safe for
// concurrent use.
type Set struct {
	gaps  ordered.Set[Gap]
	bytes int64
}

// mostBytes bounds the memory of a Set, which starts afresh when it gets there.
const mostBytes = 2 << 20

// Empty reports whether s has no gaps.
func (s *Set) Empty() bool { return s.bytes == 0 }

// Add adds g, and returns it joined with the gaps that it overlaps or touches. A gap
// stays apart from a newer one after it if readBetween reports that someone reads a
// commit from the first Since up to the second, who could not use the two joined.
func (s *Set) Add(g Gap, readBetween func(from, to uint64) bool) Gap {
	for from := g.From; ; {
		known, found := s.gaps.Ceiling(Gap{To: from})
		switch {
		case !found || known.From.Compare(g.To) > 0 || known.From == g.To && readBetween(g.Since, known.Since):
			s.insert(g)
			return g
		case known.To == g.From && readBetween(known.Since, g.Since):
			from = known.To.Next()
		default:
			s.remove(known)
			g = g.joined(known)
		}
	}
}

// Split takes k out of the gap that holds it, if there is one.
func (s *Set) Split(k item.Key) {
	g, found := s.gaps.Ceiling(Gap{To: k})
	if found && g.To == k {
		g, found = s.gaps.Ceiling(Gap{To: k.Next()})
	}
	if found && g.Has(k) {
		s.remove(g)
		s.insert(Gap{g.From, k, g.Since})
		s.insert(Gap{k.Next(), g.To, g.Since})
	}
}

func (s *Set) insert(g Gap) {
	if s.bytes > mostBytes {
		*s = Set{}
	}
	if g.From != g.To {
		s.gaps.Add(g)
		s.bytes += g.memoryBytes()
	}
}

func (s *Set) remove(g Gap) {
	s.gaps.Delete(g)
	s.bytes -= g.memoryBytes()
}
