package pages

import (
	"bytes"
	"context"
)

// Check walks the whole structure and returns the first damage that it finds.
// It passes if every page has exactly one use (meta, freelist, free, or part of
// a tree) and every tree is well formed, which is what bbolt needs in order to
// write safely. It reads keys, but no values other than buckets.
func (f *File) Check(ctx context.Context) error {
	if f.meta.PageSize < minPageSize || f.meta.End > ID(f.source.size/int64(f.meta.PageSize)) {
		return damaged(f.meta.End-1, "lies past the end of the file")
	}
	c := checker{file: f, used: make([]uint64, f.meta.End/64+1)}
	if err := c.trees(ctx); err != nil {
		return err
	}
	if f.meta.Freelist == NoFreelist {
		return nil // whatever is unreachable is free
	}
	if err := c.freelist(); err != nil {
		return err
	}
	for id := firstDataPage; id < f.meta.End; id++ {
		if c.mark(id) {
			return damaged(id, "is neither in use nor free")
		}
	}
	return nil
}

type checker struct {
	file    *File
	used    []uint64 // a bit per page
	buckets []bucketRef

	// Of the tree being walked.
	lastKey   []byte
	leafDepth int // -1 before the first leaf
}

// A bucketRef is a bucket still to be walked. Queueing them keeps the stack
// shallow however deeply they nest.
type bucketRef struct {
	value []byte
	from  ID
}

// mark records a use of page id, and reports whether it is the first.
func (c *checker) mark(id ID) bool {
	word, bit := &c.used[id/64], uint64(1)<<(id%64)
	first := *word&bit == 0
	*word |= bit
	return first
}

// claim marks p and its overflow pages.
func (c *checker) claim(p *page) error {
	if p.inline {
		return nil
	}
	for id := p.id; id <= p.id+ID(p.overflow); id++ {
		if !c.mark(id) {
			return damaged(id, "is used twice")
		}
	}
	return nil
}

func (c *checker) freelist() error {
	l, err := c.file.freelist()
	if err != nil {
		return err
	}
	if err := c.claim(&l.page); err != nil {
		return err
	}
	return c.file.eachFree(&l, func(id ID) error {
		if !c.mark(id) {
			return damaged(l.id, "the freelist has page %d, which is in use or listed twice", id)
		}
		return nil
	})
}

func (c *checker) trees(ctx context.Context) error {
	var root page
	err := c.file.loadNode(&root, c.file.meta.Root, c.file.meta.page())
	for err == nil {
		c.lastKey, c.leafDepth = nil, -1
		if err := c.node(ctx, root, 0); err != nil || len(c.buckets) == 0 {
			return err
		}
		next := c.buckets[0]
		c.buckets = c.buckets[1:]
		err = c.file.loadBucket(&root, next.value, next.from)
	}
	return err
}

func (c *checker) node(ctx context.Context, p page, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.claim(&p); err != nil {
		return err
	}
	switch {
	case depth > maxDepth:
		return tooDeep(p.id)
	case p.kind == leafPage && c.leafDepth < 0:
		c.leafDepth = depth
	case p.kind == leafPage && c.leafDepth != depth:
		return damaged(p.id, "is a leaf at depth %d, but others are at %d", depth, c.leafDepth)
	}
	for i := range int(p.count) {
		e, key, err := c.file.key(&p, i)
		if err != nil {
			return err
		}
		if err := c.file.checkExtent(&p, i, e); err != nil {
			return err
		}
		if p.kind == leafPage {
			err = c.entry(&p, i, e, key)
		} else {
			err = c.child(ctx, p.id, e.child, key, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// child walks the subtree id. Branch keys need no order check of their own:
// each equals a leaf key.
func (c *checker) child(ctx context.Context, parent, id ID, key []byte, depth int) error {
	var p page
	if err := c.file.loadNode(&p, id, parent); err != nil {
		return err
	}
	if err := c.file.checkFirstKey(&p, parent, key); err != nil {
		return err
	}
	return c.node(ctx, p, depth)
}

// entry checks e, element i of the leaf p.
func (c *checker) entry(p *page, i int, e element, key []byte) error {
	if bytes.Compare(key, c.lastKey) <= 0 {
		return outOfOrder(p.id, i)
	}
	c.lastKey = key
	if e.flags == 0 {
		return nil
	}
	if p.inline || e.valueSize > int64(c.file.meta.PageSize) {
		return damaged(p.id, "element %d has flags %#x, but cannot be a bucket", i, e.flags)
	}
	value, err := c.file.value(p, i, e, bucketFlag)
	if err != nil {
		return err
	}
	c.buckets = append(c.buckets, bucketRef{value, p.id})
	return nil
}
