package pages

import (
	"context"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A Visitor is told what [File.Survey] finds. Any field may be nil, and an
// error from one ends the survey.
type Visitor struct {
	Damage         func(error) error // in a tree
	FreelistDamage func(error) error
	Bucket         func(name string) (enter bool)
	// Value gets each value that can be reached, with an empty bucket for one
	// that lies among the buckets.
	Value func(bucket string, key, value []byte) error
}

// Survey is [File.Check], but goes on past damage, and works on a truncated file.
func (f *File) Survey(ctx context.Context, v Visitor) (*Map, error) {
	end := min(f.meta.End, ID(f.source.size/int64(f.meta.PageSize)))
	c := checker{Visitor: v, file: f, pages: Map{end: end, used: newSet(end), free: newSet(end), sound: newSet(end)}}
	if err := c.trees(ctx); err != nil {
		return nil, err
	}
	if f.meta.Freelist == NoFreelist {
		return &c.pages, nil // whatever is unreachable is free
	}
	err := c.freelist()
	// A damaged tree explains the pages that it no longer reaches.
	if c.pages.freeKnown = err == nil; err == nil && !c.pages.damaged {
		err = c.leaks()
	}
	return &c.pages, tell(c.FreelistDamage, err)
}

func (c *checker) fault(err error) error {
	c.pages.damaged = true
	return tell(c.Damage, err)
}

// tell passes damage to fn, and returns any other error.
func tell(fn func(error) error, err error) error {
	switch {
	case !errors.Is(err, errs.ErrCorrupt):
		return err
	case fn == nil:
		return nil
	}
	return fn(err)
}

// A Map says what a survey made of each page. In the zero Map, nothing is known.
type Map struct {
	end               ID
	used, free, sound set
	freeKnown         bool
	damaged           bool
}

// Sound reports whether a page is part of a well-formed node of a bucket that
// the survey entered, so that a Visitor sees all of its values.
func (m *Map) Sound(id ID) bool { return m.sound.has(id) }

// Current reports whether a page belongs to the state, though damage may have
// cut it off. Any other may hold what was replaced, deleted or never committed.
func (m *Map) Current(id ID) bool {
	return m.used.has(id) || m.freeKnown && id < m.end && !m.free.has(id)
}

// A set has a bit for each page in the file, and ignores any other.
type set []uint64

func newSet(end ID) set { return make(set, end/64+1) }

func (s set) has(id ID) bool { return id/64 < ID(len(s)) && s[id/64]&(1<<(id%64)) != 0 }

// add reports whether id is new.
func (s set) add(id ID) bool {
	first := !s.has(id)
	if id/64 < ID(len(s)) {
		s[id/64] |= 1 << (id % 64)
	}
	return first
}
