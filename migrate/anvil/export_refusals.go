package anvil

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// refusals are the reasons why an export cannot be written. They are gathered from the
// whole world, so that one error names them all.
type refusals struct {
	unnamed map[string]bool // labels of blocks

	old      int64 // columns from before 1.18
	firstOld voxel.Pos

	outside      int64 // blocks where the game can have none
	firstOutside voxel.Pos
	outsideOf    *exportDimension
}

func (r *refusals) isEmpty() bool { return r.unnamed == nil && r.old == 0 && r.outside == 0 }

func (r *refusals) addUnnamed(label string) {
	if r.unnamed == nil {
		r.unnamed = map[string]bool{}
	}
	r.unnamed[label] = true
}

func (r *refusals) addOld(first voxel.Pos, count int64) {
	if r.old == 0 {
		r.firstOld = first
	}
	r.old += count
}

func (r *refusals) addOutside(d *exportDimension, first voxel.Pos, count int64) {
	if r.outside == 0 {
		r.firstOutside, r.outsideOf = first, d
	}
	r.outside += count
}

func (r *refusals) merge(more *refusals) {
	for label := range more.unnamed {
		r.addUnnamed(label)
	}
	r.addOld(more.firstOld, more.old)
	r.addOutside(more.outsideOf, more.firstOutside, more.outside)
}

func (r *refusals) err() error {
	var all []error
	blocks := "there are none"
	if r.unnamed != nil {
		blocks = listNames(slices.Sorted(maps.Keys(r.unnamed)))
	}
	if r.old > 0 {
		all = append(all, fmt.Errorf("it has %s from before Minecraft 1.18, the first at x = %d, z = %d (%w); "+
			`run "Optimize World" on the save in a newer game and import it again, or export a box without them. The blocks that cannot be named: %s`,
			report.Count(r.old, "column"), r.firstOld.X, r.firstOld.Z, errors.ErrUnsupported, blocks))
	} else if r.unnamed != nil {
		all = append(all, fmt.Errorf("some blocks have no name in Minecraft 1.18 or later (%w); rename them to names like minecraft:oak_log[axis=y]: %s",
			errors.ErrUnsupported, blocks))
	}
	if r.outside > 0 {
		b := r.outsideOf.bounds()
		all = append(all, fmt.Errorf("it has %s %w, the first at %v: %s has y from %d to %d, and x and z within %d; move them, or export a box without them",
			report.Count(r.outside, "block"), store.ErrOutOfBounds, r.firstOutside, r.outsideOf.title, b.Min.Y, b.Max.Y-1, maxDistance))
	}
	return errors.Join(all...)
}
