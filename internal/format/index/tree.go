// Package index lists every item of a world in a B+tree whose nodes hold their
// children's checksums. A key that is not in the tree is thereby proven absent,
// which the storage engine alone cannot promise. Nodes also hold their
// children's highest commit, so what changed since a commit is cheap to find.
package index

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// SealKind marks a stored value as a node.
const SealKind = 'i'

// A Root is one state of the index. The zero value is empty.
type Root struct {
	Node, Commit      uint64 // as in the Entry of a branch; Node 0 is no node
	Sum               uint32
	LastNode          uint64 // the highest node number ever used
	Items, Tombstones uint64
}

// A Tree is an index within one read of the storage engine.
type Tree struct {
	Root   Root
	Reader kv.Reader
	Cache  *Cache
}

func nodeKey(id uint64) []byte { return binary.BigEndian.AppendUint64(nil, id) }

// anyLevel is what the root's level must be below.
const anyLevel = 64

// top returns the root, which has no entries if the tree is empty.
func (t Tree) top() (*node, error) {
	if t.Root.Node == 0 {
		return &node{}, nil
	}
	return t.load(Entry{Node: t.Root.Node, Commit: t.Root.Commit, Sum: t.Root.Sum}, anyLevel)
}

// load returns the node that ref describes. Levels must fall, so no walk can loop.
func (t Tree) load(ref Entry, parentLevel uint8) (*node, error) {
	n := t.Cache.get(ref)
	if n == nil {
		var err error
		if n, err = t.read(ref); err != nil {
			return nil, fmt.Errorf("index node %d: %w", ref.Node, err)
		}
		t.Cache.put(ref, n)
	}
	if n.level >= parentLevel {
		return nil, errs.Corrupt("index node %d is at the wrong level", ref.Node)
	}
	return n, nil
}

func (t Tree) read(ref Entry) (*node, error) {
	key := nodeKey(ref.Node)
	data, err := t.Reader.Get(schema.BucketIndex, key)
	if err != nil {
		return nil, err
	}
	v, err := seal.Open(SealKind, key, data)
	if err != nil {
		return nil, err
	}
	if v.Commit != ref.Commit || seal.Sum(v.Payload) != ref.Sum {
		return nil, errs.Corrupt("stale value")
	}
	return parseNode(bytes.Clone(v.Payload))
}

// Get returns the entry of k, which has only its key if there is none.
func (t Tree) Get(k item.Key) (Entry, error) {
	if t.Root.Node == 0 {
		return Entry{Key: k}, nil
	}
	const typicalKey = 32
	key, c := k.Append(make([]byte, 0, typicalKey)), cursor{key: make([]byte, 0, typicalKey)}
	n, err := t.top()
	for ; err == nil; n, err = t.load(c.fields, n.level) {
		if c.seek(n, key); c.isLeaf {
			break
		}
	}
	if err != nil || !bytes.Equal(c.key, key) {
		return Entry{Key: k}, err
	}
	c.fields.Key = k
	return c.fields, nil
}

// A Query selects the entries in Keys, from From on, whose commit is above Since.
type Query struct {
	Keys  item.Range
	From  item.Key
	Since uint64
}

// Scan calls fn on the selected entries, in order, until it returns false. It
// reads no node that cannot hold one.
func (t Tree) Scan(q Query, fn func(Entry) bool) error {
	s := scan{tree: t, Query: q, fn: fn}
	if s.seek(q.From); s.done || t.Root.Node == 0 {
		return nil
	}
	n, err := t.top()
	if err != nil {
		return err
	}
	return s.visit(n)
}

type scan struct {
	tree Tree
	Query
	fn   func(Entry) bool
	done bool
	key  []byte // scratch space
}

// seek advances From to the first wanted key that is not below k.
func (s *scan) seek(k item.Key) {
	if k.Compare(s.From) >= 0 {
		var ok bool
		s.From, ok = s.Keys(k)
		s.done = s.done || !ok
	}
}

// binaryFrom returns From in binary form, which is valid until the next call.
func (s *scan) binaryFrom() []byte {
	s.key = s.From.Append(s.key[:0])
	return s.key
}

func (s *scan) visit(n *node) error {
	var c cursor
	c.seek(n, s.binaryFrom())
	for more := true; more; more = !s.done && c.advance() {
		e := c.entry()
		switch s.seek(e.Key); {
		case s.done || e.Commit <= s.Since:
		case c.isLeaf && s.From == e.Key:
			s.done, s.From = !s.fn(e), e.Key.Next()
		case !c.isLeaf && !c.nextIsAtMost(s.binaryFrom()):
			child, err := s.tree.load(e, n.level)
			if err == nil {
				err = s.visit(child)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
