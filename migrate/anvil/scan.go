package anvil

import (
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

const regionGroups = regionSide / 2 * regionSide / 2

// groups yields the column groups of the planned regions, with one region open at a
// time. For a file that cannot be opened it yields a group that holds only that
// damage, which keeps the report in order.
func (p *plan) groups() iter.Seq2[*columnGroup, error] {
	return func(yield func(*columnGroup, error) bool) {
		for _, at := range p.order() {
			if !p.yieldRegion(at, yield) {
				return
			}
		}
	}
}

// yieldRegion yields the groups of one region, and reports whether to go on.
func (p *plan) yieldRegion(at point, yield func(*columnGroup, error) bool) bool {
	unopened := new(columnGroup)
	terrain, entities := unopened.open(p.terrain[at], at), unopened.open(p.entities[at], at)
	defer terrain.close()
	defer entities.close()
	if unopened.damage != nil && !yield(unopened, nil) {
		return false
	}
	var counted int64 // the sum of sourceBytes so far
	for n := range regionGroups {
		// Z-order keeps together the chunks that the world stores together.
		x, z := evenBits(n>>1), evenBits(n)
		s := &columnGroup{at: point{at.x*regionSide/2 + x, at.z*regionSide/2 + z}}
		for i := range s.columns {
			s.terrain[i], s.entities[i] = terrain.slot(s.columnAt(i)), entities.slot(s.columnAt(i))
		}
		if none := [4]*slot{}; s.terrain == none && s.entities == none {
			continue
		}
		s.sourceBytes = p.size(at)*int64(n+1)/regionGroups - counted
		counted += s.sourceBytes
		if !yield(s, nil) {
			return false
		}
	}
	return true
}

// evenBits gathers bits 0, 2, 4 and 6.
func evenBits(n int) int { return n&1 | n>>1&2 | n>>2&4 | n>>3&8 }

// open returns the region in e. It returns nil if e is nil or empty, or if it cannot
// be opened, which it records in s.damage.
func (s *columnGroup) open(e *source.Entry, at point) (r *region) {
	if e == nil {
		return nil
	}
	var err error
	if min(at.x, at.z) < -maxRegion-1 || max(at.x, at.z) > maxRegion {
		err = fmt.Errorf("%w: region %v is beyond 32-bit block coordinates", store.ErrTooLarge, at)
	} else {
		r, err = openRegion(e)
	}
	if err != nil {
		s.damage = append(s.damage, &migrate.DamageError{Place: e.String(), Err: err})
	}
	return r
}
