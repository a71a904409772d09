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
	_, err := f.Walk(ctx, Visitor{Damage: stop, FreelistDamage: stop})
	return err
}

// A walker is the state of one [File.Walk].
type walker struct {
	Visitor
	file    *File
	usage   Usage
	buckets []bucketRef

	// These fields describe the tree that is being walked.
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

// markUsed records that p and its overflow pages are in use. It fails if one
// already was.
func (w *walker) markUsed(p *page) error {
	if p.inline {
		return nil
	}
	for id := p.id; id <= p.id+ID(p.overflow); id++ {
		if !w.usage.used.add(id) {
			return damaged(id, "is used twice")
		}
	}
	return nil
}

// freelist checks the freelist and records the free pages. The trees must have
// been walked first.
func (w *walker) freelist() error {
	l, err := w.file.freelist()
	if err != nil {
		return err
	}
	if err := w.markUsed(&l.page); err != nil {
		return err
	}
	return w.file.eachFree(&l, func(id ID) error {
		if w.usage.used.has(id) || !w.usage.free.add(id) {
			return damaged(l.id, "the freelist has page %d, which is in use or listed twice", id)
		}
		return nil
	})
}

// checkLeaks fails if any page is neither in use nor free.
func (w *walker) checkLeaks() error {
	var first, count ID
	for id := w.usage.end - 1; id >= firstDataPage && id < w.usage.end; id-- {
		if !w.usage.used.has(id) && !w.usage.free.has(id) {
			first, count = id, count+1
		}
	}
	if count == 0 {
		return nil
	}
	return damaged(first, "is neither in use nor free, the first of %d", count)
}

// trees walks the tree of buckets, and then each bucket that it leads to.
func (w *walker) trees(ctx context.Context) error {
	var root page
	for err := w.file.loadNode(&root, w.file.meta.Root, w.file.meta.Page); ; {
		w.lastKey, w.leafDepth = nil, -1
		if err != nil {
			err = w.reportDamage(err)
		} else {
			err = w.node(ctx, root, 0)
		}
		if err != nil || len(w.buckets) == 0 {
			return err
		}
		next := w.buckets[0]
		w.bucket, w.buckets = next.name, w.buckets[1:]
		err = w.file.loadBucket(&root, next.value, next.from)
	}
}

// node walks the subtree at p. It reports damage to the Visitor, and returns
// only an error that should end the walk.
func (w *walker) node(ctx context.Context, p page, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.enter(&p, depth); err != nil {
		return w.reportDamage(err)
	}
	intact := true
	for i := range int(p.count) {
		var child page
		key, value, err := w.element(&p, i, &child)
		switch {
		case err != nil && (intact || p.kind == branchPage):
			intact, err = false, w.reportDamage(err)
		case err != nil:
			continue // one report is enough for a leaf
		case p.kind == branchPage:
			err = w.node(ctx, child, depth+1)
		case value != nil:
			err = w.Value(w.bucket, key, value)
		}
		if err != nil {
			return err
		}
	}
	if intact && !p.inline && w.bucket != "" {
		for id := range ID(p.overflow) + 1 {
			w.usage.intact.add(p.id + id)
		}
	}
	return nil
}

func (w *walker) enter(p *page, depth int) error {
	if err := w.markUsed(p); err != nil {
		return err
	}
	switch {
	case depth > maxDepth:
		return tooDeep(p.id)
	case p.kind == leafPage && w.leafDepth < 0:
		w.leafDepth = depth
	case p.kind == leafPage && w.leafDepth != depth:
		return damaged(p.id, "is a leaf at depth %d, but others are at %d", depth, w.leafDepth)
	}
	return nil
}

// element checks element i of p. It loads a branch's child, and returns a
// leaf's value if the visitor wants it. Branch keys need no order check of
// their own: each equals a leaf key.
func (w *walker) element(p *page, i int, child *page) (key, value []byte, err error) {
	e, key, err := w.file.key(p, i)
	if err == nil {
		err = w.file.checkExtent(p, i, e)
	}
	if err != nil {
		return nil, nil, err
	}
	if p.kind == leafPage {
		value, err = w.entry(p, i, e, key)
	} else if err = w.file.loadNode(child, e.child, p.id); err == nil {
		err = w.file.checkFirstKey(child, p.id, key)
	}
	return key, value, err
}

// entry checks e, element i of the leaf p.
func (w *walker) entry(p *page, i int, e element, key []byte) ([]byte, error) {
	previous := w.lastKey
	if w.lastKey = key; bytes.Compare(key, previous) <= 0 {
		return nil, outOfOrder(p.id, i)
	}
	switch {
	case e.flags == 0 && w.Value == nil:
		return nil, nil
	case e.flags == 0:
		return w.file.value(p, i, e, 0)
	case p.inline || e.valueSize > int64(w.file.meta.PageSize):
		return nil, damaged(p.id, "element %d has flags %#x, but cannot be a bucket", i, e.flags)
	}
	value, err := w.file.value(p, i, e, bucketFlag)
	if err == nil && (w.Bucket == nil || w.Bucket(string(key))) {
		w.buckets = append(w.buckets, bucketRef{string(key), value, p.id})
	}
	return nil, err
}
