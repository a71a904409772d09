package anvil

import (
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

const regionGroups = mca.Side / 2 * mca.Side / 2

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
func (p *plan) yieldRegion(at mca.Pos, yield func(*columnGroup, error) bool) bool {
	unopened := new(columnGroup)
	terrain, entities := unopened.open(p.terrain[at], at), unopened.open(p.entities[at], at)
	defer terrain.Close()
	defer entities.Close()
	if unopened.damage != nil && !yield(unopened, nil) {
		return false
	}
	var counted int64 // the sum of sourceBytes so far
	for n := range regionGroups {
		// Z-order keeps together the chunks that the world stores together.
		x, z := evenBits(n>>1), evenBits(n)
		s := &columnGroup{at: mca.At(at.X*mca.Side/2+x, at.Z*mca.Side/2+z)}
		for i := range s.columns {
			s.terrain[i], s.entities[i] = terrain.Slot(columnAt(s.at, i)), entities.Slot(columnAt(s.at, i))
		}
		if none := [4]*mca.Slot{}; s.terrain == none && s.entities == none {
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
func (s *columnGroup) open(e *source.Entry, at mca.Pos) (r *mca.Reader) {
	if e == nil {
		return nil
	}
	var err error
	if min(at.X, at.Z) < -maxRegion-1 || max(at.X, at.Z) > maxRegion {
		err = fmt.Errorf("%w: region %v is beyond 32-bit block coordinates", store.ErrTooLarge, at)
	} else {
		r, err = mca.Open(e)
	}
	if err != nil {
		s.damage = append(s.damage, &migrate.DamageError{Place: e.String(), Err: err})
	}
	return r
}
