// Package ordered provides a sorted set.
package ordered

import (
	"iter"
	"slices"
)

// maxLeaf is the size at which a leaf splits. It bounds the values that an insertion moves.
const maxLeaf = 128

// A Set holds distinct values in order. The zero value is empty. It is not
// safe for concurrent use.
type Set[T interface{ Compare(T) int }] struct {
	leaves [][]T // sorted, and none empty
}

// find returns the position of the first value that is not below v.
func (s *Set[T]) find(v T) (leaf, i int, found bool) {
	if len(s.leaves) == 0 {
		return 0, 0, false
	}
	leaf, _ = slices.BinarySearchFunc(s.leaves[:len(s.leaves)-1], v, func(l []T, v T) int { return l[len(l)-1].Compare(v) })
	i, found = slices.BinarySearchFunc(s.leaves[leaf], v, T.Compare)
	return leaf, i, found
}

// Add adds v, unless it is there.
func (s *Set[T]) Add(v T) {
	leaf, i, found := s.find(v)
	switch {
	case found:
	case len(s.leaves) == 0:
		s.leaves = [][]T{{v}}
	default:
		l := slices.Insert(s.leaves[leaf], i, v)
		if len(l) > maxLeaf {
			s.leaves = slices.Insert(s.leaves, leaf+1, slices.Clone(l[maxLeaf/2:]))
			l = l[:maxLeaf/2]
		}
		s.leaves[leaf] = l
	}
}

// Delete removes v, if it is there.
func (s *Set[T]) Delete(v T) {
	if leaf, i, found := s.find(v); found {
		if s.leaves[leaf] = slices.Delete(s.leaves[leaf], i, i+1); len(s.leaves[leaf]) == 0 {
			s.leaves = slices.Delete(s.leaves, leaf, leaf+1)
		}
	}
}

// From yields the values from start on. The set must not change meanwhile.
func (s *Set[T]) From(start T) iter.Seq[T] {
	return func(yield func(T) bool) {
		leaf, i, _ := s.find(start)
		for _, l := range s.leaves[leaf:] {
			for _, v := range l[i:] {
				if !yield(v) {
					return
				}
			}
			i = 0
		}
	}
}
