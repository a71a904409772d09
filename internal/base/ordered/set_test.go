package ordered_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/ordered"
)

type pair struct{ key, value int }

func (p pair) Compare(q pair) int { return cmp.Compare(p.key, q.key) }

type modelled struct {
	set   ordered.Set[pair]
	model map[int]pair
}

func (m *modelled) sorted() []pair { return slices.SortedFunc(maps.Values(m.model), pair.Compare) }

func (m *modelled) check(t *testing.T, probe pair) {
	t.Helper()
	want := m.sorted()
	i, had := slices.BinarySearchFunc(want, probe, pair.Compare)
	if m.set.Len() != len(want) || !slices.Equal(slices.Collect(m.set.All()), want) || !slices.Equal(slices.Collect(m.set.From(probe)), want[i:]) {
		t.Fatalf("the set differs from its model of %d values", len(want))
	}
	if got, found := m.set.Get(probe); found != had || got != m.model[probe.key] {
		t.Fatalf("Get(%d) = %v, %v", probe.key, got, found)
	}
	if got, ok := m.set.Ceiling(probe); ok != (i < len(want)) || ok && got != want[i] {
		t.Fatalf("Ceiling(%d) = %v, %v", probe.key, got, ok)
	}
}

func TestSetsAndTheirClonesMatchAModel(t *testing.T) {
	const keys = 3000 // enough for three levels
	r := rand.New(rand.NewPCG(1, 2))
	sets := []*modelled{{model: map[int]pair{}}}
	for step := range 400 {
		m, first := sets[r.IntN(len(sets))], r.IntN(keys)-keys/2
		stride, end := 1+r.IntN(3), first+r.IntN(2*keys)
		switch r.IntN(6) {
		case 0:
			sets = append(sets[max(0, len(sets)-2):], &modelled{m.set.Clone(), maps.Clone(m.model)})
		case 1:
			m.set = ordered.Sorted(m.sorted())
		case 2, 3:
			for key := max(first, 0); key < min(end, keys); key += stride {
				m.model[key] = pair{key, step}
				m.set.Add(pair{key, step})
			}
		default:
			for key := end; key >= first; key -= stride {
				delete(m.model, key)
				m.set.Delete(pair{key: key})
			}
		}
		for _, m := range sets {
			m.check(t, pair{key: r.IntN(keys)})
		}
	}
}
