package history

import (
	"fmt"
	"sort"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/voxel"
)

// A cursor reads the ops of one subject in a span, from the newest. It holds one
// segment at a time.
type cursor struct {
	*span
	subject item.Key
	within  voxel.Box  // unless it is empty, pokes outside this local box may be left out
	through uint64     // ops of later commits have been passed
	ops     []past.Op  // the rest of the tail or of a segment, oldest first
	listed  []item.Key // the next segments
	// loaded is the first commit that the tail or a segment which has been read may have.
	// It is 0 before the tail has been.
	loaded uint64
}

func (s *span) cursor(subject item.Key) *cursor {
	return &cursor{span: s, subject: subject, through: s.Head}
}

// skipTo passes the ops of the commits after the given one.
func (c *cursor) skipTo(commit uint64) { c.through = min(c.through, commit) }

// peek returns the commit of the next op, or 0 if there are no more.
func (c *cursor) peek() (uint64, error) {
	for c.through > c.after {
		if n := len(c.ops); n > 0 && c.ops[n-1].Commit > c.through {
			c.ops = c.ops[:sort.Search(n, func(i int) bool { return c.ops[i].Commit > c.through })]
		}
		if len(c.ops) == 0 {
			if err := c.load(); err != nil {
				return 0, fmt.Errorf("history of %v: %w", c.subject, err)
			}
		} else if commit := c.ops[len(c.ops)-1].Commit; commit > c.after {
			return commit, nil
		} else {
			break
		}
	}
	c.ops, c.through = nil, 0
	return 0, nil
}

// next returns the ops of the next commit, oldest first, or none if there are no more.
func (c *cursor) next() ([]past.Op, error) {
	commit, err := c.peek()
	if commit == 0 {
		return nil, err
	}
	start := len(c.ops) - 1
	for start > 0 && c.ops[start-1].Commit == commit {
		start--
	}
	group := c.ops[start:]
	c.ops, c.through = c.ops[:start], commit-1
	return group, nil
}

// load reads the tail or else the next segment, or finds that there is none.
func (c *cursor) load() error {
	if c.loaded == 0 {
		recent, err := c.recent()
		c.ops, c.loaded = recent.Of(c.subject), c.State.Settled+1
		return err
	}
	c.skipTo(c.loaded - 1)
	for len(c.listed) > 0 && past.FirstOf(c.listed[0]) > c.through {
		c.listed = c.listed[1:]
	}
	if len(c.listed) == 0 && c.through > c.after {
		if err := c.list(); err != nil {
			return err
		}
	}
	if len(c.listed) == 0 || c.through <= c.after {
		c.through = 0
		return nil
	}
	err := c.loadSegment()
	if err != nil {
		// Damage does not matter in a segment that was last written before the span.
		if stamp, statErr := c.view().Stat(c.listed[0]); statErr == nil && stamp.Commit <= c.after {
			c.through, err = 0, nil
		}
	}
	return err
}

// loadSegment reads the first of the listed segments.
func (c *cursor) loadSegment() error {
	data, err := readBytes(c.view(), c.listed[0])
	if err != nil {
		return err
	}
	segment, err := past.ParseSegment(data)
	if c.loaded = max(1, past.FirstOf(c.listed[0])); err != nil || segment.Last <= c.after {
		c.through = 0
		return err
	}
	c.ops, err = segment.OpsIn(c.subject, c.within)
	return err
}

// list finds the next few segments. The last of all is the first that starts by c.after.
func (c *cursor) list() error {
	const page = 40
	for k, err := range c.view().Keys(past.SegmentsOf(c.subject, c.through)) {
		if err != nil {
			return err
		}
		if c.listed = append(c.listed, k); len(c.listed) == page || past.FirstOf(k) <= c.after+1 {
			break
		}
	}
	return nil
}

// each calls fn with every remaining op, from the newest.
func (c *cursor) each(fn func(*past.Op) error) error {
	for {
		group, err := c.next()
		for i := len(group) - 1; i >= 0 && err == nil; i-- {
			err = fn(&group[i])
		}
		if err != nil || group == nil {
			return err
		}
	}
}
