package pages

import (
	"bytes"
	"math"
)

// A node is a branch or leaf page: a table of elements, then their keys and
// values, in the same order and without gaps. A branch element is an offset
// and a key length (4 bytes each) and a child page (8). A leaf element is
// flags, an offset, a key length and a value length (4 bytes each). Offsets
// count from the element.
const (
	elementSize = 16
	bucketFlag  = 1 // on a leaf element whose value is a bucket
	maxKeySize  = 32768

	// maxDepth is deeper than any real tree, since a branch has at least two
	// children. The limit stops a descent through branches that form a cycle.
	maxDepth = 64
)

type element struct {
	start     int64 // of the key in its page; the value follows
	keySize   int64
	valueSize int64
	flags     uint32
	child     ID
}

func (e element) end() int64 { return e.start + e.keySize + e.valueSize }

// loadNode reads into p the node id, which page from points to. Only the root
// of the tree of buckets may be empty: bbolt stores an empty bucket inline.
func (f *File) loadNode(p *page, id, from ID) error {
	if err := f.load(p, id, from); err != nil {
		return err
	}
	if p.kind != leafPage && p.kind != branchPage {
		return damaged(id, "should be a branch or leaf, but has flags %#x", p.kind)
	}
	if p.count == 0 && (id != f.meta.Root || p.kind != leafPage) {
		return damaged(id, "has no elements")
	}
	return f.checkCount(p)
}

// checkCount catches a wrong count, which would hide keys: the first key
// starts where the table ends.
func (f *File) checkCount(p *page) error {
	if p.count == 0 {
		if rest := p.loaded[headerSize:]; len(rest) >= elementSize && order.Uint64(rest) != 0 {
			return damaged(p.id, "has elements, but a count of 0")
		}
		return nil
	}
	first, err := f.element(p, 0)
	if err == nil && first.start != headerSize+int64(p.count)*elementSize {
		return damaged(p.id, "its layout does not match its count of %d", p.count)
	}
	return err
}

func (f *File) element(p *page, i int) (element, error) {
	offset := headerSize + int64(i)*elementSize
	b, err := f.slice(p, offset, elementSize)
	if err != nil {
		return element{}, err
	}
	if p.kind == branchPage {
		return element{
			start:   offset + int64(order.Uint32(b)),
			keySize: int64(order.Uint32(b[4:])),
			child:   ID(order.Uint64(b[8:])),
		}, nil
	}
	return element{
		flags:     order.Uint32(b),
		start:     offset + int64(order.Uint32(b[4:])),
		keySize:   int64(order.Uint32(b[8:])),
		valueSize: int64(order.Uint32(b[12:])),
	}, nil
}

// key returns element i of p and its key.
func (f *File) key(p *page, i int) (element, []byte, error) {
	e, err := f.element(p, i)
	if err != nil {
		return e, nil, err
	}
	if e.keySize == 0 || e.keySize > maxKeySize {
		return e, nil, damaged(p.id, "element %d has a key of %d bytes", i, e.keySize)
	}
	key, err := f.slice(p, e.start, e.keySize)
	return e, key, err
}

// checkExtent checks that e, element i of p, ends where the next one starts,
// or else in the last part of the page.
func (f *File) checkExtent(p *page, i int, e element) error {
	end := e.end()
	ok := end <= p.size && e.valueSize <= math.MaxInt32
	switch {
	case i+1 < int(p.count):
		next, err := f.element(p, i+1)
		if err != nil {
			return err
		}
		ok = ok && end == next.start
	case p.inline:
		ok = ok && end == p.size
	default:
		ok = ok && end >= p.size-int64(f.meta.PageSize)
	}
	if !ok {
		return damaged(p.id, "element %d has a bad offset or length", i)
	}
	return nil
}

// value returns the value of e, element i of the leaf p, which must have the
// given flags.
func (f *File) value(p *page, i int, e element, flags uint32) ([]byte, error) {
	if e.flags != flags {
		return nil, damaged(p.id, "element %d has flags %#x", i, e.flags)
	}
	if err := f.checkExtent(p, i, e); err != nil {
		return nil, err
	}
	return f.slice(p, e.start+e.keySize, e.valueSize)
}

// search returns the index of the first key in p that is not below key, and
// whether the two are equal.
func (f *File) search(p *page, key []byte) (index int, equal bool, err error) {
	low, high := 0, int(p.count)
	for low < high {
		mid := (low + high) / 2
		_, k, err := f.key(p, mid)
		if err != nil {
			return 0, false, err
		}
		switch c := bytes.Compare(k, key); {
		case c == 0:
			return mid, true, nil
		case c < 0:
			low = mid + 1
		default:
			high = mid
		}
	}
	return low, false, nil
}

// childIndex returns the element of the branch p whose subtree would hold key.
func (f *File) childIndex(p *page, key []byte) (int, error) {
	i, equal, err := f.search(p, key)
	if !equal && i > 0 {
		i--
	}
	return i, err
}

// checkFirstKey checks that p starts with the key that its parent lists it under.
func (f *File) checkFirstKey(p *page, parent ID, want []byte) error {
	_, first, err := f.key(p, 0)
	if err == nil && !bytes.Equal(first, want) {
		return damaged(p.id, "its first key is not the one that page %d lists", parent)
	}
	return err
}

func tooDeep(id ID) error {
	return damaged(id, "branches form a cycle or are over %d deep", maxDepth)
}
