package ordered

import "slices"

// fanout is the size at which a node splits. It bounds what a change moves or copies
// at each level.
const fanout = 32

// An owner marks the nodes that one set may change in place. It has a size so that
// each has an address of its own.
type owner struct{ _ byte }

// A node is a leaf or a branch. A branch has the last value of each of its children,
// so it keeps no deleted value alive. Nodes are never merged, only dropped when empty.
type node[T Value[T]] struct {
	values   []T
	children []*node[T] // nil in a leaf
	owner    *owner
}

func newBranch[T Value[T]](o *owner, children []*node[T]) *node[T] {
	n := &node[T]{values: make([]T, len(children)), children: children, owner: o}
	for i, child := range children {
		n.values[i] = child.last()
	}
	return n
}

func (n *node[T]) isLeaf() bool { return n.children == nil }

func (n *node[T]) isFull() bool { return len(n.values) == fanout }

func (n *node[T]) last() T { return n.values[len(n.values)-1] }

// search returns the place of the first value that is not below v. It is on the way
// to every commit, and slices.BinarySearchFunc would make two indirect calls a step.
func (n *node[T]) search(v T) (i int, found bool) {
	for end := len(n.values); i < end; {
		middle := (i + end) / 2
		switch order := n.values[middle].Compare(v); {
		case order == 0:
			return middle, true
		case order < 0:
			i = middle + 1
		default:
			end = middle
		}
	}
	return i, false
}

// ownedBy returns n if o may change it, and otherwise a copy.
func (n *node[T]) ownedBy(o *owner) *node[T] {
	if n.owner == o {
		return n
	}
	return &node[T]{append(make([]T, 0, len(n.values)+1), n.values...), slices.Clone(n.children), o}
}

// childToChange returns the place of the child that covers the value at place i, and
// that child. The last child covers everything above it.
func (n *node[T]) childToChange(i int) (int, *node[T]) {
	i = min(i, len(n.children)-1)
	n.children[i] = n.children[i].ownedBy(n.owner)
	return i, n.children[i]
}

// add reports whether v is new. The caller must split n if it is then full.
func (n *node[T]) add(v T) (added bool) {
	i, found := n.search(v)
	if n.isLeaf() {
		if found {
			n.values[i] = v
		} else {
			n.values = slices.Insert(n.values, i, v)
		}
		return !found
	}
	i, child := n.childToChange(i)
	added = child.add(v)
	if n.values[i] = child.last(); child.isFull() {
		lower := child.splitOffLower()
		n.values, n.children = slices.Insert(n.values, i, lower.last()), slices.Insert(n.children, i, lower)
	}
	return added
}

// splitOffLower moves the lower half of n to a new node.
func (n *node[T]) splitOffLower() *node[T] {
	const half = fanout / 2
	lower := &node[T]{values: slices.Clone(n.values[:half]), owner: n.owner}
	if n.values = slices.Delete(n.values, 0, half); !n.isLeaf() {
		lower.children = slices.Clone(n.children[:half])
		n.children = slices.Delete(n.children, 0, half)
	}
	return lower
}

// delete reports whether v was there. The caller must drop n if it is then empty.
func (n *node[T]) delete(v T) (found bool) {
	i, found := n.search(v)
	if n.isLeaf() {
		if found {
			n.values = without(n.values, i)
		}
		return found
	}
	i, child := n.childToChange(i)
	if found = child.delete(v); len(child.values) > 0 {
		n.values[i] = child.last()
	} else {
		n.values, n.children = without(n.values, i), without(n.children, i)
	}
	return found
}

// without deletes s[i], and gives up the capacity of s once little of it is used.
func without[E any](s []E, i int) []E {
	if s = slices.Delete(s, i, i+1); len(s) <= cap(s)/8 {
		return slices.Clone(s)
	}
	return s
}

// each yields the values under n from place i on, and reports whether more are wanted.
func (n *node[T]) each(i int, yield func(T) bool) bool {
	for ; i < len(n.values); i++ {
		if n.isLeaf() && !yield(n.values[i]) || !n.isLeaf() && !n.children[i].each(0, yield) {
			return false
		}
	}
	return true
}

// eachFrom is each for the values from start on.
func (n *node[T]) eachFrom(start T, yield func(T) bool) bool {
	i, _ := n.search(start)
	if n.isLeaf() || i == len(n.values) {
		return n.each(i, yield)
	}
	return n.children[i].eachFrom(start, yield) && n.each(i+1, yield)
}
