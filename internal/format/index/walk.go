package index

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
)

// A Gap is the keys from From up to but not including To, which a damaged node
// would have listed.
type Gap struct {
	From, To item.Key
	Err      error
}

// Has reports whether k is in g.
func (g Gap) Has(k item.Key) bool { return g.From.Compare(k) <= 0 && k.Compare(g.To) < 0 }

// Whole returns the Gap of all the keys of a kind.
func Whole(kind item.Kind, err error) Gap {
	return Gap{item.Named(kind, ""), item.Named(kind+1, ""), err}
}

// A Visitor is told, in order of key, what [Tree.Walk] finds. An error ends the walk.
type Visitor struct {
	Entry func(Entry) error
	Gap   func(Gap) error
	// Node, which may be nil, gets the number of each node that the walk needs.
	Node func(number uint64)
	// Copies, which may be nil, offers other payloads for a node that is damaged.
	// Only the one that the node's parent describes is used.
	Copies func(key []byte, commit uint64) [][]byte
}

// Walk visits every entry of a kind, tombstones included, and goes on past damage.
func (t Tree) Walk(kind item.Kind, v Visitor) error {
	if t.Root.Node == 0 {
		return nil
	}
	w := walk{Tree: t, Visitor: v, wanted: Whole(kind, nil)}
	return w.node(Entry{Node: t.Root.Node, Commit: t.Root.Commit, Sum: t.Root.Sum}, anyLevel, Gap{To: item.Named(0xFF, "")})
}

type walk struct {
	Tree
	Visitor
	wanted Gap
}

// node visits the node that ref describes, whose keys must lie in bounds.
func (w *walk) node(ref Entry, parentLevel uint8, bounds Gap) error {
	if bounds.To.Compare(w.wanted.From) <= 0 || bounds.From.Compare(w.wanted.To) >= 0 {
		return nil
	}
	n, err := w.find(ref, parentLevel)
	var entries []Entry
	if err == nil {
		entries = n.entries()
	}
	// Bounds keep a node from being reached twice.
	if err == nil && (!bounds.Has(entries[0].Key) || !bounds.Has(entries[len(entries)-1].Key)) {
		err = errs.Corrupt("index node %d has keys that belong elsewhere", ref.Node)
	}
	if errors.Is(err, errs.ErrCorrupt) {
		ends := []item.Key{bounds.From, bounds.To, w.wanted.From, w.wanted.To}
		slices.SortFunc(ends, item.Key.Compare)
		return w.Gap(Gap{ends[1], ends[2], err})
	}
	for i := 0; err == nil && i < len(entries); i++ {
		e, child := entries[i], bounds
		if i > 0 {
			child.From = e.Key
		}
		if i+1 < len(entries) {
			child.To = entries[i+1].Key
		}
		if n.level > 0 {
			err = w.node(e, n.level, child)
		} else if w.wanted.Has(e.Key) {
			err = w.Entry(e)
		}
	}
	return err
}

func (w *walk) find(ref Entry, parentLevel uint8) (*node, error) {
	if w.Node != nil {
		w.Node(ref.Node)
	}
	n, err := w.load(ref, parentLevel)
	if w.Copies == nil || !errors.Is(err, errs.ErrCorrupt) {
		return n, err
	}
	for _, payload := range w.Copies(nodeKey(ref.Node), ref.Commit) {
		if n, bad := parseNode(payload); bad == nil && seal.Sum(payload) == ref.Sum && n.level < parentLevel {
			return n, nil
		}
	}
	return nil, err
}

// Leaf returns the entries in the payload of a node: none if it is a branch.
func Leaf(payload []byte) ([]Entry, error) {
	n, err := parseNode(payload)
	if err != nil {
		return nil, fmt.Errorf("index: %w", err)
	}
	if n.level > 0 {
		return nil, nil
	}
	return n.entries(), nil
}
