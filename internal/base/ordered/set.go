// Package ordered provides a sorted set that is cheap to clone. It is a
// copy-on-write B+tree: a change copies only the shared nodes on its path.
package ordered

import (
	"iter"
	"slices"
	"sync/atomic"
)

// A Value can be kept in a [Set]. Values that compare as equal may differ
// otherwise, so a Set of structs can serve as a map.
type Value[T any] interface{ Compare(T) int }

// A Set holds distinct values in order. The zero value is empty. Any number of
// goroutines may read and clone it while none changes it.
type Set[T Value[T]] struct {
	root  *node[T] // nil if the set is empty
	count int
	owner atomic.Pointer[owner] // of the nodes that no clone shares; nil if there are none
}

// Sorted returns the set of values, which are distinct and in order.
func Sorted[T Value[T]](values []T) Set[T] {
	var level []*node[T]
	for part := range slices.Chunk(values, fanout-1) {
		level = append(level, &node[T]{values: slices.Clone(part)})
	}
	if len(level) == 0 {
		return Set[T]{}
	}
	for len(level) > 1 {
		var above []*node[T]
		for part := range slices.Chunk(level, fanout-1) {
			above = append(above, newBranch(nil, slices.Clone(part)))
		}
		level = above
	}
	return Set[T]{root: level[0], count: len(values)}
}

// Clone returns an independent copy of s in constant time.
func (s *Set[T]) Clone() Set[T] {
	if s.owner.Load() != nil {
		s.owner.Store(nil)
	}
	return Set[T]{root: s.root, count: s.count}
}

// Len returns the number of values.
func (s *Set[T]) Len() int { return s.count }

// Ceiling returns the first value that is not below v.
func (s *Set[T]) Ceiling(v T) (first T, ok bool) {
	for n := s.root; n != nil; {
		i, found := n.search(v)
		if i == len(n.values) {
			break
		}
		if found || n.isLeaf() {
			return n.values[i], true
		}
		n = n.children[i]
	}
	return first, false
}

// Get returns the value that compares as equal to v.
func (s *Set[T]) Get(v T) (equal T, found bool) {
	if first, ok := s.Ceiling(v); ok && first.Compare(v) == 0 {
		return first, true
	}
	return equal, false
}

// Add adds v, in place of any value that compares as equal.
func (s *Set[T]) Add(v T) {
	if s.root == nil {
		s.root = &node[T]{owner: s.own()}
	}
	s.root = s.root.ownedBy(s.own())
	if s.root.add(v) {
		s.count++
	}
	if s.root.isFull() {
		s.root = newBranch(s.root.owner, []*node[T]{s.root.splitOffLower(), s.root})
	}
}

// Delete removes the value that compares as equal to v, if there is one.
func (s *Set[T]) Delete(v T) {
	if s.root == nil {
		return
	}
	s.root = s.root.ownedBy(s.own())
	if s.root.delete(v) {
		s.count--
	}
	for len(s.root.children) == 1 {
		s.root = s.root.children[0]
	}
	if s.count == 0 {
		s.root = nil
	}
}

func (s *Set[T]) own() *owner {
	if s.owner.Load() == nil {
		s.owner.Store(new(owner))
	}
	return s.owner.Load()
}

// All yields every value. The set must not change meanwhile.
func (s *Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		if s.root != nil {
			s.root.each(0, yield)
		}
	}
}

// From yields the values from start on. The set must not change meanwhile.
func (s *Set[T]) From(start T) iter.Seq[T] {
	return func(yield func(T) bool) {
		if s.root != nil {
			s.root.eachFrom(start, yield)
		}
	}
}
