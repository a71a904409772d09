package item

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/heights"
)

// A Summary is the little that most pokes need to know of heights or components.
// The cache keeps it after evicting the value, so that pokes need not reload that.
type Summary struct {
	Floor  int                // of heights: [heights.Patch.Floor]
	owners []components.Owner // of components, in order
}

// Summarize returns the summary of a value, or nil if its kind has none.
func Summarize(v Value) *Summary {
	switch v := v.(type) {
	case *heights.Patch:
		return &Summary{Floor: v.Floor()}
	case *components.Set:
		var owners []components.Owner
		for c := range v.All() {
			if len(owners) == 0 || owners[len(owners)-1] != c.Owner {
				owners = append(owners, c.Owner)
			}
		}
		return &Summary{owners: owners}
	}
	return nil
}

// Has reports whether an owner has any component.
func (s *Summary) Has(o components.Owner) bool {
	_, found := slices.BinarySearch(s.owners, o)
	return found
}

// MemoryBytes returns the memory that s, which may be nil, holds.
func (s *Summary) MemoryBytes() int {
	if s == nil {
		return 0
	}
	const header, ownerBytes = 32, 2
	return header + ownerBytes*cap(s.owners)
}
