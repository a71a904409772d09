package components

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/ordered"
)

// An Owner is what a component is attached to: the cell with that
// [chunk.Index], or [WholeChunk].
type Owner uint16

// WholeChunk owns the components of the chunk itself. It sorts after every cell.
const WholeChunk Owner = chunk.Volume

// layer returns the y of o's cell. WholeChunk is in a layer of its own, above them.
func (o Owner) layer() int { return int(min(o, WholeChunk)) / (chunk.Size * chunk.Size) }

// An Entry is one component.
type Entry struct {
	Owner Owner
	Name  string
	Value Raw
}

// A member is an Entry in a Set, where it sorts by owner and then name.
type member Entry

func (a member) Compare(b member) int {
	if a.Owner != b.Owner {
		return cmp.Compare(a.Owner, b.Owner)
	}
	return strings.Compare(a.Name, b.Name)
}

// A Set is the components of one chunk. The zero value is empty, and a nil *Set
// reads as empty.
//
// Put, Delete and UnmarshalBinary need the Set to themselves. All other methods
// are safe to call concurrently. Values are shared between a Set, its clones
// and its callers, so their bytes must never be changed.
type Set struct {
	members ordered.Set[member]
	inLayer [chunk.Size + 1]int32 // counts members, so that most calls of Has need no search
	encoded int                   // the sum of the entries' encoded sizes
}

// Clone returns an independent copy of s in constant time. A later change, in
// either set, copies only a few entries near the one that it changes.
func (s *Set) Clone() *Set {
	if s == nil {
		return new(Set)
	}
	return &Set{members: s.members.Clone(), inLayer: s.inLayer, encoded: s.encoded}
}

// Len returns the number of components.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return s.members.Len()
}

// MemoryBytes estimates the bytes of heap that s holds, shared ones included, in constant time.
func (s *Set) MemoryBytes() int {
	if s == nil {
		return 0
	}
	return int(unsafe.Sizeof(*s)) + s.Len()*int(unsafe.Sizeof(Entry{})) + s.encoded
}

// Get returns the value of o's component of that name.
func (s *Set) Get(o Owner, name string) (Raw, bool) {
	if s == nil {
		return nil, false
	}
	m, found := s.members.Get(member{Owner: o, Name: name})
	return m.Value, found
}

// Has reports whether o has any component.
func (s *Set) Has(o Owner) bool {
	if s == nil || s.inLayer[o.layer()] == 0 {
		return false
	}
	first, ok := s.members.Ceiling(member{Owner: o})
	return ok && first.Owner == o
}

// Of yields o's components by name, as they are when the loop starts.
func (s *Set) Of(o Owner) iter.Seq[Entry] { return s.between(o, o) }

// All yields every component by owner, then name, as they are when the loop starts.
func (s *Set) All() iter.Seq[Entry] { return s.between(0, WholeChunk) }

func (s *Set) between(first, last Owner) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if s == nil {
			return
		}
		members := s.members.Clone()
		for m := range members.From(member{Owner: first}) {
			if m.Owner > last || !yield(Entry(m)) {
				return
			}
		}
	}
}

// Put adds or replaces a component. It keeps e.Value without copying it, and
// checks only its length: the caller must make sure that it is valid. After an
// error s is unchanged.
func (s *Set) Put(e Entry) error {
	if e.Owner > WholeChunk {
		return fmt.Errorf("owner %d is neither a cell nor the whole chunk", e.Owner)
	}
	if err := arg.CheckName(e.Name); err != nil {
		return err
	}
	if len(e.Value) > MaxValueBytes {
		return syntax.ErrTooLong
	}
	e.Value = slices.Clip(e.Value)

	old, found := s.members.Get(member(e))
	count, encoded := s.Len()+1, s.encoded+e.encodedSize()
	if found {
		count, encoded = s.Len(), encoded-Entry(old).encodedSize()
	}
	if arraySize(count)+encoded > MaxSetBytes {
		return errSetTooLarge
	}
	if !found {
		s.inLayer[e.Owner.layer()]++
	}
	s.members.Add(member(e))
	s.encoded = encoded
	return nil
}

// Delete removes o's component of that name, and reports whether there was one.
func (s *Set) Delete(o Owner, name string) bool {
	value, found := s.Get(o, name)
	if !found {
		return false
	}
	s.members.Delete(member{Owner: o, Name: name})
	s.inLayer[o.layer()]--
	s.encoded -= Entry{o, name, value}.encodedSize()
	return true
}
