package index

import (
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// Update adds to b the writes that put changes, which are sorted, into the
// tree, and returns its new root. A change with commit 0 removes its key.
func (t Tree) Update(b *kv.Batch, changes []Entry) (Root, error) {
	if len(changes) == 0 {
		return t.Root, nil
	}
	u := update{t, b}
	n, err := t.top()
	if err != nil {
		return Root{}, err
	}
	refs, err := u.rewrite(n, t.Root.Node, changes)
	if err != nil {
		return Root{}, err
	}
	for level := n.level + 1; len(refs) > 1; level++ {
		refs = u.write(level, 0, refs)
	}
	var top Entry
	if len(refs) == 1 {
		top = refs[0]
	}
	u.Root.Node, u.Root.Commit, u.Root.Sum = top.Node, top.Commit, top.Sum
	return u.Root, nil
}

type update struct {
	Tree
	batch *kv.Batch
}

// rewrite applies changes below n, and returns the nodes that take its place.
func (u *update) rewrite(n *node, id uint64, changes []Entry) ([]Entry, error) {
	old := n.entries()
	if n.level == 0 {
		return u.write(0, id, u.merge(old, changes)), nil
	}
	entries := make([]Entry, 0, len(old)+1)
	for i, ref := range old {
		count := len(changes)
		if i+1 < len(old) {
			count, _ = search(changes, old[i+1].Key)
		}
		if count == 0 {
			entries = append(entries, ref)
			continue
		}
		child, err := u.load(ref, n.level)
		if err != nil {
			return nil, err
		}
		refs, err := u.rewrite(child, ref.Node, changes[:count])
		if err != nil {
			return nil, err
		}
		entries, changes = append(entries, refs...), changes[count:]
	}
	return u.write(n.level, id, entries), nil
}

func (u *update) merge(old, changes []Entry) []Entry {
	merged := make([]Entry, 0, len(old)+len(changes))
	for _, change := range changes {
		i, found := search(old, change.Key)
		merged, old = append(merged, old[:i]...), old[i:]
		if found {
			*u.counter(old[0])--
			old = old[1:]
		}
		if change.Commit != 0 {
			*u.counter(change)++
			merged = append(merged, change)
		}
	}
	return append(merged, old...)
}

func (u *update) counter(e Entry) *uint64 {
	if e.Size == 0 {
		return &u.Root.Tombstones
	}
	return &u.Root.Items
}

// write stores entries as nodes of about equal size, the first under id unless
// that is 0, and returns their references.
func (u *update) write(level uint8, id uint64, entries []Entry) []Entry {
	if len(entries) == 0 && id != 0 {
		u.batch.Delete(schema.BucketIndex, nodeKey(id))
	}
	whole := newEncoder(level)
	for _, e := range entries {
		whole.add(e)
	}
	target := len(whole.payload)/(len(whole.payload)/nodeBytes+1) + 1

	var refs []Entry
	for ; len(entries) > 0; id = 0 {
		if id == 0 {
			u.Root.LastNode++
			id = u.Root.LastNode
		}
		ref, enc, count := Entry{Key: entries[0].Key, Node: id}, newEncoder(level), 0
		for ; count < len(entries) && (count < minFanout || len(enc.payload) < target || count+1 == len(entries)); count++ {
			enc.add(entries[count])
			ref.Commit = max(ref.Commit, entries[count].Commit)
		}
		ref.Sum = seal.Sum(enc.payload)
		key := nodeKey(id)
		u.batch.Put(schema.BucketIndex, key, seal.Value{Kind: SealKind, Commit: ref.Commit, Payload: enc.payload}.Append(nil, key))
		refs, entries = append(refs, ref), entries[count:]
	}
	return refs
}
