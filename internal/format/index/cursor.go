package index

import (
	"bytes"
	"math"
	"sort"

	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A cursor decodes the entries of a node, one at a time.
type cursor struct {
	rest   wire.Reader // the entries after the current one
	isLeaf bool
	key    []byte // of the current entry, in binary form
	fields Entry  // the rest of the current entry
}

// advance moves to the next entry. It reports false at the end, and if the entry is
// malformed or out of order, which fails c.rest.
func (c *cursor) advance() bool {
	r := &c.rest
	if r.Len() == 0 {
		return false
	}
	shared, suffix := r.Int(len(c.key)), r.Bytes()
	if bytes.Compare(suffix, c.key[shared:]) <= 0 {
		r.Fail()
	}
	c.key = append(c.key[:shared], suffix...)
	c.readFields()
	return !r.Failed()
}

func (c *cursor) readFields() {
	r, e := &c.rest, &c.fields
	if e.Commit, e.Sum = r.Uvarint(), 0; c.isLeaf {
		e.Size = r.Int(math.MaxInt32)
	} else if e.Node = r.Uvarint(); e.Node == 0 {
		r.Fail()
	}
	if e.Node != 0 || e.Size != 0 {
		e.Sum = r.Uint32()
	}
}

// entry returns the current entry of a node that has been checked.
func (c *cursor) entry() Entry {
	e := c.fields
	e.Key, _ = item.ParseKey(c.key)
	return e
}

// nextIsAtMost reports whether there is a next entry, and its key is not above the given one.
func (c *cursor) nextIsAtMost(key []byte) bool {
	r := c.rest
	if r.Len() == 0 {
		return false
	}
	shared := r.Int(len(c.key))
	if order := bytes.Compare(c.key[:shared], key[:min(shared, len(key))]); order != 0 {
		return order < 0
	}
	return bytes.Compare(r.Bytes(), key[shared:]) <= 0
}

// seek moves c to the last entry of n whose key is not above the given one, or else
// to the first. In a branch, that is the child that covers the key.
func (c *cursor) seek(n *node, key []byte) {
	i := sort.Search(len(n.restarts)-1, func(i int) bool { return bytes.Compare(n.restartKey(i+1), key) > 0 })
	*c = cursor{isLeaf: n.level == 0, key: append(c.key[:0], n.restartKey(i)...)}
	c.rest = *wire.NewReader(n.payload[n.restarts[i].offset:])
	c.rest.Uvarint() // the restart has the whole key
	c.rest.Bytes()
	for c.readFields(); c.nextIsAtMost(key); {
		c.advance()
	}
}
