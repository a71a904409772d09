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
	stop := func(err error) error { return err }
	_, err := f.Survey(ctx, Visitor{Damage: stop, FreelistDamage: stop})
	return err
}

type checker struct {
	Visitor
	file    *File
	pages   Map
	buckets []bucketRef

	// Of the tree being walked.
	bucket    string // empty for the tree of buckets
	lastKey   []byte
	leafDepth int // -1 before the first leaf
}

// A bucketRef is a bucket still to be walked. Queueing them keeps the stack
// shallow however deeply they nest.
type bucketRef struct {
	name  string
	value []byte
	from  ID
}

// claim marks p and its overflow pages.
func (c *checker) claim(p *page) error {
	if p.inline {
		return nil
	}
	for id := p.id; id <= p.id+ID(p.overflow); id++ {
		if !c.pages.used.add(id) {
			return damaged(id, "is used twice")
		}
	}
	return nil
}

// freelist marks the free pages, once the trees have marked theirs.
func (c *checker) freelist() error {
	l, err := c.file.freelist()
	if err != nil {
		return err
	}
	if err := c.claim(&l.page); err != nil {
		return err
	}
	return c.file.eachFree(&l, func(id ID) error {
		if c.pages.used.has(id) || !c.pages.free.add(id) {
			return damaged(l.id, "the freelist has page %d, which is in use or listed twice", id)
		}
		return nil
	})
}

func (c *checker) leaks() error {
	var first, count ID
	for id := c.pages.end - 1; id >= firstDataPage && id < c.pages.end; id-- {
		if !c.pages.used.has(id) && !c.pages.free.has(id) {
			first, count = id, count+1
		}
	}
	if count == 0 {
		return nil
	}
	return damaged(first, "is neither in use nor free, the first of %d", count)
}

func (c *checker) trees(ctx context.Context) error {
	var root page
	for err := c.file.loadNode(&root, c.file.meta.Root, c.file.meta.page()); ; {
		c.lastKey, c.leafDepth = nil, -1
		if err != nil {
			err = c.fault(err)
		} else {
			err = c.node(ctx, root, 0)
		}
		if err != nil || len(c.buckets) == 0 {
			return err
		}
		next := c.buckets[0]
		c.bucket, c.buckets = next.name, c.buckets[1:]
		err = c.file.loadBucket(&root, next.value, next.from)
	}
}

// node walks the subtree at p. Its error ends the survey.
func (c *checker) node(ctx context.Context, p page, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.enter(&p, depth); err != nil {
		return c.fault(err)
	}
	sound := true
	for i := range int(p.count) {
		var child page
		key, value, err := c.element(&p, i, &child)
		switch {
		case err != nil && (sound || p.kind == branchPage):
			sound, err = false, c.fault(err)
		case err != nil:
			continue // one report is enough for a leaf
		case p.kind == branchPage:
			err = c.node(ctx, child, depth+1)
		case value != nil:
			err = c.Value(c.bucket, key, value)
		}
		if err != nil {
			return err
		}
	}
	if sound && !p.inline && c.bucket != "" {
		for id := range ID(p.overflow) + 1 {
			c.pages.sound.add(p.id + id)
		}
	}
	return nil
}

func (c *checker) enter(p *page, depth int) error {
	if err := c.claim(p); err != nil {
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
	return nil
}

// element checks element i of p. It loads a branch's child, and returns a
// leaf's value if the visitor wants it. Branch keys need no order check of
// their own: each equals a leaf key.
func (c *checker) element(p *page, i int, child *page) (key, value []byte, err error) {
	e, key, err := c.file.key(p, i)
	if err == nil {
		err = c.file.checkExtent(p, i, e)
	}
	if err != nil {
		return nil, nil, err
	}
	if p.kind == leafPage {
		value, err = c.entry(p, i, e, key)
	} else if err = c.file.loadNode(child, e.child, p.id); err == nil {
		err = c.file.checkFirstKey(child, p.id, key)
	}
	return key, value, err
}

// entry checks e, element i of the leaf p.
func (c *checker) entry(p *page, i int, e element, key []byte) ([]byte, error) {
	previous := c.lastKey
	if c.lastKey = key; bytes.Compare(key, previous) <= 0 {
		return nil, outOfOrder(p.id, i)
	}
	switch {
	case e.flags == 0 && c.Value == nil:
		return nil, nil
	case e.flags == 0:
		return c.file.value(p, i, e, 0)
	case p.inline || e.valueSize > int64(c.file.meta.PageSize):
		return nil, damaged(p.id, "element %d has flags %#x, but cannot be a bucket", i, e.flags)
	}
	value, err := c.file.value(p, i, e, bucketFlag)
	if err == nil && (c.Bucket == nil || c.Bucket(string(key))) {
		c.buckets = append(c.buckets, bucketRef{string(key), value, p.id})
	}
	return nil, err
}
