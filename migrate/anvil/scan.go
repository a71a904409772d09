package anvil

import (
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

const regionStacks = regionSide / 2 * regionSide / 2

// stacks reads the planned regions, one at a time. A file that does not open gives
// a stack of only that damage, which keeps the report in order.
func (p *plan) stacks() iter.Seq2[*stack, error] {
	return func(yield func(*stack, error) bool) {
		for _, at := range p.order() {
			for s := range p.regions[at].stacks(at) {
				if !yield(s, nil) {
					return
				}
			}
		}
	}
}

func (f *regionFiles) stacks(at point) iter.Seq[*stack] {
	return func(yield func(*stack) bool) {
		unopened := new(stack)
		terrain, entities := unopened.open(f.terrain, at), unopened.open(f.entities, at)
		defer terrain.close()
		defer entities.close()
		if unopened.damage != nil && !yield(unopened) {
			return
		}
		var counted int64 // the sum of sourceBytes so far
		for n := range regionStacks {
			// In Z-order, chunks that are stored together come together.
			x, z := evenBits(n>>1), evenBits(n)
			s := &stack{at: point{at.x*regionSide/2 + x, at.z*regionSide/2 + z}}
			for i := range s.columns {
				s.terrain[i], s.entities[i] = terrain.slot(s.columnAt(i)), entities.slot(s.columnAt(i))
			}
			if none := [4]*slot{}; s.terrain == none && s.entities == none {
				continue
			}
			s.sourceBytes = f.size()*int64(n+1)/regionStacks - counted
			counted += s.sourceBytes
			if !yield(s) {
				return
			}
		}
	}
}

// evenBits gathers bits 0, 2, 4 and 6.
func evenBits(n int) int { return n&1 | n>>1&2 | n>>2&4 | n>>3&8 }

// open returns the region in e, or nil if there is none or s has taken its damage.
func (s *stack) open(e *source.Entry, at point) (r *region) {
	if e == nil {
		return nil
	}
	var err error
	if min(at.x, at.z) < -maxRegion-1 || max(at.x, at.z) > maxRegion {
		err = fmt.Errorf("%w: region %v is beyond 32-bit block coordinates", store.ErrTooLarge, at)
	} else {
		r, err = openRegion(*e)
	}
	if err != nil {
		s.damage = append(s.damage, &migrate.DamageError{Place: e.String(), Err: err})
	}
	return r
}
