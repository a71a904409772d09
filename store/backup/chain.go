package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/past"
	"github.com/voxeldb/voxeldb/store"
)

// A chain is a list of links that together hold one commit.
type chain struct {
	all  []*link // oldest first
	used []*link // the newest full backup and the links after it

	layout item.Layout // at the newest commit
}

func (c *chain) newest() *link { return c.all[len(c.all)-1] }

func (c *chain) close() {
	for _, l := range c.all {
		l.close()
	}
}

func openChain(links []Link) (*chain, error) {
	if len(links) == 0 {
		return nil, errors.New("no backup was given")
	}
	c := new(chain)
	for _, from := range links {
		l, err := openLink(from)
		if err != nil {
			c.close()
			return nil, err
		}
		c.all = append(c.all, l)
	}
	err := c.order()
	if err == nil {
		err = c.readLayout()
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// order sorts the links and checks that they join up. They may overlap, as when
// each incremental backup is since the same full one.
func (c *chain) order() error {
	for _, l := range c.all {
		if first := c.all[0]; l.World.ID != first.World.ID || l.World.Shape != first.World.Shape {
			return fmt.Errorf("%s is %w than %s", l.name, ErrOtherWorld, first.name)
		}
	}
	slices.SortStableFunc(c.all, func(a, b *link) int { return cmp.Or(cmp.Compare(a.Head, b.Head), cmp.Compare(a.Since, b.Since)) })
	for i, l := range c.all {
		if err := checkLineage(l.info(), c.newest().Header); err != nil {
			return fmt.Errorf("%s and %s do not belong together: the first is %w", l.name, c.newest().name, err)
		}
		if !l.Incremental {
			c.used = c.all[i:]
		}
	}
	if c.used == nil {
		return fmt.Errorf("%w: %s is incremental, and no full backup was given", ErrGap, c.all[0].name)
	}
	// Walk back from the newest link. The links seen so far cover every commit after
	// reached, so the next older one must extend at least that far.
	reached, by := c.newest().Head, c.newest()
	for _, l := range slices.Backward(c.used) {
		if l.Head < reached {
			return fmt.Errorf("%w: %s ends at commit %d, but %s starts after commit %d", ErrGap, l.name, l.Head, by.name, reached)
		}
		if l.Since <= reached {
			reached, by = l.Since, l
		}
	}
	return nil
}

// readLayout takes the table of dimensions from the newest link that has one.
func (c *chain) readLayout() error {
	c.layout.Shape = c.newest().World.Shape
	for _, l := range slices.Backward(c.used) {
		it, err := l.first()
		if err != nil {
			return l.wrap(err)
		}
		if it.Key == item.DimensionsKey {
			table, err := item.Decode(item.Dimensions, it.Payload)
			c.layout.Table = item.As[*item.DimensionTable](table)
			return l.wrap(it.Key.Wrap(err))
		}
	}
	return nil
}

func (c *chain) info() Info {
	info := c.newest().info()
	info.Incremental, info.Since, info.Bytes = false, 0, 0
	for _, l := range c.all {
		info.Bytes += l.size
	}
	return info
}

// horizon returns the newest commit whose deletions some link has forgotten.
func (c *chain) horizon() (horizon uint64, err error) {
	for _, l := range c.used {
		h, failure := l.horizon()
		horizon, err = max(horizon, h), cmp.Or(err, l.wrap(failure))
	}
	return horizon, err
}

// items yields the newest version of each item in keys, deletions too, having
// checked that it decodes and lies in its dimension. The links, superseded ones included,
// are known to be intact only once the sequence has ended without an error.
func (c *chain) items(ctx context.Context, keys item.Range, progress store.Progress) iter.Seq2[item.Stored, error] {
	var done, total int64
	if !slices.ContainsFunc(c.all, func(l *link) bool { return l.size == 0 }) {
		total = c.info().Bytes
	}
	read := func(l *link, use bool) iter.Seq2[item.Stored, error] {
		return func(yield func(item.Stored, error) bool) {
			for it, err := range l.items(keys) {
				if done += int64(len(it.Payload)); progress != nil {
					progress(min(done, cmp.Or(total, done)), total)
				}
				wanted := use && err == nil && keys.Has(it.Key)
				if wanted {
					_, err = past.Decode(it.Key, it.Payload)
					err = it.Key.Wrap(err)
				}
				if err = cmp.Or(ctx.Err(), l.wrap(err)); (wanted || err != nil) && !yield(it, err) {
					return
				}
			}
		}
	}
	sources := make([]iter.Seq2[item.Stored, error], len(c.all))
	for i, l := range c.all {
		sources[i] = read(l, i >= len(c.all)-len(c.used))
	}
	return c.checkPlaces(c.currentHistory(mergeAll(sources)))
}

// checkPlaces is for merged items. An older link, or a deletion, may be of a dimension
// that has since been dropped, and whose number now stands for another shape.
func (c *chain) checkPlaces(items iter.Seq2[item.Stored, error]) iter.Seq2[item.Stored, error] {
	return func(yield func(item.Stored, error) bool) {
		for it, err := range items {
			if err == nil && it.Payload != nil {
				err = c.newest().wrap(it.Key.Wrap(c.layout.Check(it.Key)))
			}
			if !yield(it, err) || err != nil {
				return
			}
		}
	}
}

// mergeAll merges sorted sequences. Where they share a key, the last one wins.
// An error ends it.
func mergeAll(sources []iter.Seq2[item.Stored, error]) iter.Seq2[item.Stored, error] {
	if len(sources) == 1 {
		return sources[0]
	}
	older, newer := mergeAll(sources[:len(sources)/2]), mergeAll(sources[len(sources)/2:])
	return func(yield func(item.Stored, error) bool) {
		next, stop := iter.Pull2(newer)
		defer stop()
		head, headErr, more := next()
		for it, err := range older {
			replaced := false
			for err == nil && more && (headErr != nil || head.Key.Compare(it.Key) <= 0) {
				if !yield(head, headErr) || headErr != nil {
					return
				}
				replaced = head.Key == it.Key
				head, headErr, more = next()
			}
			if !replaced && (!yield(it, err) || err != nil) {
				return
			}
		}
		for more && yield(head, headErr) && headErr == nil {
			head, headErr, more = next()
		}
	}
}
