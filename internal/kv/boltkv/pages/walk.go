package pages

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A Visitor is told what [File.Walk] finds. Any field may be nil, and an
// error from one ends the walk.
type Visitor struct {
	Damage         func(error) error // called for damage to a tree
	FreelistDamage func(error) error
	Bucket         func(name string) (enter bool)
	// Value is called for each value that can be reached. The bucket is "" for a
	// value that is stored directly in the tree of buckets.
	Value func(bucket string, key, value []byte) error
}

// Walk makes the same checks as [File.Check], but reports damage to v and goes
// on. It works on a truncated file too.
func (f *File) Walk(ctx context.Context, v Visitor) (*Usage, error) {
	end := min(f.meta.End, ID(f.source.size/int64(f.meta.PageSize)))
	w := walker{Visitor: v, file: f, usage: Usage{end: end, used: newPageSet(end), free: newPageSet(end), intact: newPageSet(end)}}
	if err := w.trees(ctx); err != nil {
		return nil, err
	}
	if !f.meta.HasFreelist() {
		return &w.usage, nil // whatever is unreachable is free
	}
	err := w.freelist()
	// Pages that a damaged tree no longer reaches would look leaked, so leaks are
	// reported only if the trees are intact.
	if w.usage.freeKnown = err == nil; err == nil && !w.usage.damaged {
		err = w.checkLeaks()
	}
	return &w.usage, report(w.FreelistDamage, err)
}

func (w *walker) reportDamage(err error) error {
	w.usage.damaged = true
	return report(w.Damage, err)
}

// report passes damage to fn, and returns any other error.
func report(fn func(error) error, err error) error {
	switch {
	case !errors.Is(err, errs.ErrCorrupt):
		return err
	case fn == nil:
		return nil
	}
	return fn(err)
}

// A Usage records how each page is used, as far as a walk could tell. In the
// zero Usage, nothing is known.
type Usage struct {
	end                ID
	used, free, intact pageSet
	freeKnown          bool
	damaged            bool
}

// Intact reports whether a page is part of a well-formed node of a bucket that
// the walk entered, so that a Visitor sees all of its values.
func (u *Usage) Intact(id ID) bool { return u.intact.has(id) }

// Current reports whether a page belongs to the state, though damage may have
// cut it off. Any other page may hold data that was replaced, deleted or never
// committed.
func (u *Usage) Current(id ID) bool {
	return u.used.has(id) || u.freeKnown && id < u.end && !u.free.has(id)
}

// A pageSet is a bitmap of the pages in a file. It ignores ids beyond its length.
type pageSet []uint64

func newPageSet(end ID) pageSet { return make(pageSet, end/64+1) }

func (s pageSet) has(id ID) bool { return id/64 < ID(len(s)) && s[id/64]&(1<<(id%64)) != 0 }

// add puts id in the set, and reports whether it was missing.
func (s pageSet) add(id ID) bool {
	first := !s.has(id)
	if id/64 < ID(len(s)) {
		s[id/64] |= 1 << (id % 64)
	}
	return first
}
