package snapshot

import (
	"cmp"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Migrations returns the names of those that the world has had, in order.
func (s *Snapshot) Migrations() (names []string, err error) {
	places := map[string]int{}
	for k, err := range s.Keys(item.OfKind(item.Migration)) {
		var v item.Value
		var place int
		if err == nil {
			v, err = s.Get(k)
		}
		if err == nil {
			err = k.Wrap(components.Raw(item.As[item.Raw](v)).Decode(&place))
		}
		if err != nil {
			return nil, err
		}
		names, places[k.Name()] = append(names, k.Name()), place
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(places[a], places[b]) })
	return names, nil
}
