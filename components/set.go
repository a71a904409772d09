package components

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components/internal/syntax"
	"github.com/voxeldb/voxeldb/internal/base/arg"
)

// An Owner is what a component is attached to: the cell with that
// [chunk.Index], or [WholeChunk].
type Owner uint16

// WholeChunk owns the components of the chunk itself. It sorts after every cell.
const WholeChunk Owner = chunk.Volume

// Entries are grouped by y layer, and the last group is WholeChunk's.
const groupCount = chunk.Size + 1

func (o Owner) group() int { return int(min(o, WholeChunk)) / (chunk.Size * chunk.Size) }

// An Entry is one component.
type Entry struct {
	Owner Owner
	Name  string
	Value Raw
}

func compareEntries(a, b Entry) int {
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
	groups [groupCount][]Entry // each sorted by owner, then name
	// Bit i is set if nothing else refers to groups[i], which may then change
	// in place. Readers clear the bits when they share the groups.
	owned   atomic.Uint64
	count   int
	encoded int // the sum of the entries' encoded sizes
}

// Clone returns an independent copy of s in constant time. The first change to
// a layer of cells, in either set, copies that layer's list of entries.
func (s *Set) Clone() *Set {
	if s == nil {
		return new(Set)
	}
	return &Set{groups: s.share(), count: s.count, encoded: s.encoded}
}

// share marks every group as shared and returns them. A later write copies its group first.
func (s *Set) share() [groupCount][]Entry {
	if s.owned.Load() != 0 {
		s.owned.Store(0)
	}
	return s.groups
}

// own returns group g for changing in place, after copying it if it is shared.
func (s *Set) own(g int) []Entry {
	if s.owned.Or(1<<g)&(1<<g) == 0 {
		s.groups[g] = append(make([]Entry, 0, len(s.groups[g])+1), s.groups[g]...)
	}
	return s.groups[g]
}

// Len returns the number of components.
func (s *Set) Len() int {
	if s == nil {
		return 0
	}
	return s.count
}

// MemoryBytes estimates the bytes of heap that s holds, shared ones included, in constant time.
func (s *Set) MemoryBytes() int {
	if s == nil {
		return 0
	}
	return int(unsafe.Sizeof(*s)) + s.count*int(unsafe.Sizeof(Entry{})) + s.encoded
}

// find returns the place in o's group where the component is or would be.
func (s *Set) find(o Owner, name string) (i int, found bool) {
	if s == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(s.groups[o.group()], Entry{Owner: o, Name: name}, compareEntries)
}

// from returns the entries of o's group, starting where o's are or would be.
func (s *Set) from(o Owner) []Entry {
	if s == nil {
		return nil
	}
	group := s.groups[o.group()]
	return group[sort.Search(len(group), func(i int) bool { return group[i].Owner >= o }):]
}

// Get returns the value of o's component of that name.
func (s *Set) Get(o Owner, name string) (Raw, bool) {
	i, found := s.find(o, name)
	if !found {
		return nil, false
	}
	return s.groups[o.group()][i].Value, true
}

// Has reports whether o has any component.
func (s *Set) Has(o Owner) bool {
	entries := s.from(o)
	return len(entries) > 0 && entries[0].Owner == o
}

// Of yields o's components by name, as they are when the loop starts.
func (s *Set) Of(o Owner) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		// Copy o's entries rather than share the group, so that a loop which
		// deletes them does not have to copy the whole group.
		entries := make([]Entry, 0, 4)
		for _, e := range s.from(o) {
			if e.Owner != o {
				break
			}
			entries = append(entries, e)
		}
		for _, e := range entries {
			if !yield(e) {
				return
			}
		}
	}
}

// All yields every component by owner, then name, as they are when the loop starts.
func (s *Set) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		if s == nil {
			return
		}
		for _, group := range s.share() {
			for _, e := range group {
				if !yield(e) {
					return
				}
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

	g := e.Owner.group()
	i, found := s.find(e.Owner, e.Name)
	count, encoded := s.count+1, s.encoded+e.encodedSize()
	if found {
		count, encoded = s.count, encoded-s.groups[g][i].encodedSize()
	}
	if arraySize(count)+encoded > MaxSetBytes {
		return errSetTooLarge
	}
	if group := s.own(g); found {
		group[i] = e
	} else {
		s.groups[g] = slices.Insert(group, i, e)
	}
	s.count, s.encoded = count, encoded
	return nil
}

// Delete removes o's component of that name, and reports whether there was one.
func (s *Set) Delete(o Owner, name string) bool {
	i, found := s.find(o, name)
	if !found {
		return false
	}
	g := o.group()
	group := s.own(g)
	s.count--
	s.encoded -= group[i].encodedSize()
	group = slices.Delete(group, i, i+1)
	if len(group) < cap(group)/4 { // MemoryBytes does not count spare capacity
		group = append([]Entry(nil), group...)
	}
	s.groups[g] = group
	return true
}
