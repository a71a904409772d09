package repair

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/schema"
)

// A salvager finds the best version of each item in a file. The index gives an
// item's commit and checksum, so a value that matches both is right wherever
// in the file it lies. An item with no such value is reported as a finding.
type salvager struct {
	*baseline
	layout
	edits map[item.Key][]edit // for the items that have not been recovered yet
	note  func(Finding)
	keep  func(item.Key, item.Value) error // writes an item to the new world

	start   uint64 // the commit that the new world starts from
	history recoveredHistory

	tableCommit uint64      // that wrote the table of dimensions that was recovered
	gaps        []index.Gap // that have been found so far
	nodesCarved bool
}

// An indexEntry is an entry from a current or an old node of the index.
type indexEntry struct {
	index.Entry
	uncertain bool // it is from a node that may be out of date
}

// recoverKind recovers every item of a kind, and passes each to r.keep.
func (r *salvager) recoverKind(kind item.Kind, nodes *index.Cache) error {
	var (
		missing []indexEntry
		gaps    []index.Gap
	)
	if r.noIndex != nil {
		gaps = append(gaps, index.Whole(kind, r.noIndex))
	}
	err := index.Tree{Root: r.state.Index, Reader: r.tree, Cache: nodes}.Walk(kind, index.Visitor{
		Copies: r.nodeCopies,
		Gap: func(g index.Gap) error {
			gaps = append(gaps, g)
			return nil
		},
		Entry: func(e index.Entry) error {
			f, found := r.exact(indexEntry{Entry: e})
			if found {
				return r.finish(f)
			}
			missing = append(missing, indexEntry{Entry: e})
			return r.ctx.Err()
		},
	})
	if err == nil && gaps != nil {
		missing, err = r.recoverGaps(kind, gaps, missing)
	}
	if err != nil {
		return err
	}
	r.carveFor(kind, missing)
	for _, c := range missing {
		if err := r.finish(r.exactOrNewest(c)); err != nil {
			return err
		}
	}
	// The remaining edits are to items that were absent at the checkpoint.
	for _, k := range slices.SortedFunc(maps.Keys(r.edits), item.Key.Compare) {
		if k.Kind() != kind {
			continue
		}
		if err := r.finish(recovered{key: k, listed: r.state.Horizon}); err != nil {
			return err
		}
	}
	return nil
}

// finish applies the journal's edits to an item, reports its problem if it has
// one, and passes it to r.keep.
func (r *salvager) finish(f recovered) error {
	if e, listed := r.Numbered(f.key.Dimension()); listed {
		f.startAt(e.Created)
	}
	f.replay(r.edits[f.key])
	delete(r.edits, f.key)
	if admitted, err := r.admit(f); !admitted || err != nil {
		return cmp.Or(err, r.ctx.Err())
	}
	if err := r.Check(f.key); err != nil && f.value != nil {
		f = recovered{key: f.key, problem: Lost, detail: cause(err)}
	}
	if instead := kinds[f.key.Kind()].ifLost; f.problem == Lost && instead != "" {
		f.problem, f.detail = Partial, f.detail+"; "+instead
	}
	taken := f.key.Kind().Historic() && r.history.take(&f)
	if f.problem != "" {
		r.note(r.about(f.key, f.problem, "%s", f.detail))
	}
	if err := r.ctx.Err(); err != nil || f.value == nil || taken {
		return err
	}
	if table, ok := f.value.(*item.DimensionTable); ok {
		r.Table, r.tableCommit = table, max(f.commit, f.edited)
		return r.keepTable()
	}
	return r.keep(f.key, f.value)
}

// exact returns the version that c describes.
func (r *salvager) exact(c indexEntry) (f recovered, found bool) {
	f = recovered{key: c.Key, commit: c.Commit}
	if c.Size == 0 {
		return f, true
	}
	payload, err := disk.PayloadOf(r.tree, c.Entry)
	if err != nil {
		for v := range r.versions(addressOf(c.Key)) {
			if v.Commit == c.Commit && len(v.Payload) == c.Size && seal.Sum(v.Payload) == c.Sum {
				if payload = v.Payload; c.uncertain && !v.current {
					f.markUncertain()
				}
				break
			}
		}
	}
	f.value, err = item.Decode(c.Key.Kind(), payload)
	return f, payload != nil && err == nil
}

func (f *recovered) markUncertain() {
	f.problem, f.detail = Uncertain, fmt.Sprintf("the version of commit %d is the newest that was found, but it may since have been changed or deleted", f.commit)
}

// exactOrNewest returns the version that c describes, or else the newest.
func (r *salvager) exactOrNewest(c indexEntry) recovered {
	if f, found := r.exact(c); found {
		return f
	}
	f, _, found := r.newest(c.Key)
	switch f.listed = c.Commit; {
	case !found:
		f.problem, f.detail = Lost, fmt.Sprintf("nothing is left of the version of commit %d, or of any other", c.Commit)
	case f.commit < c.Commit:
		f.problem, f.detail = Stale, fmt.Sprintf("the version of commit %d is lost; that of commit %d takes its place", c.Commit, f.commit)
	default:
		f.markUncertain()
	}
	return f
}

// newest returns the newest version of an item that decodes.
func (r *salvager) newest(k item.Key) (f recovered, current, found bool) {
	for v := range r.versions(addressOf(k)) {
		if value, err := item.Decode(k.Kind(), v.Payload); err == nil && value != nil {
			return recovered{key: k, value: value, commit: v.Commit}, v.current, true
		}
	}
	return recovered{key: k}, false, false
}

// carveFor searches the file for the seals of some items of a kind.
func (r *salvager) carveFor(kind item.Kind, entries []indexEntry) {
	if len(entries) == 0 {
		return
	}
	type header struct {
		commit  uint64
		payload int
	}
	wanted := map[header][][]byte{}
	for _, c := range entries {
		step := seal.SegmentBytes
		if disk.Framed(kind) {
			step = c.Size + 1
		}
		for n := range c.Size/step + 1 {
			h := header{c.Commit, min(c.Size-n*step, step)}
			wanted[h] = append(wanted[h], disk.SealKey(c.Key, n))
		}
	}
	r.carve(byte(kind), func(c candidate) [][]byte { return wanted[header{c.commit, c.payload}] })
}

// carveNodes searches the file for nodes of the index, unless that has been done.
func (r *salvager) carveNodes() {
	const keyBytes = 8
	if !r.nodesCarved {
		r.carve(index.SealKind, func(c candidate) [][]byte { return c.keyBefore(keyBytes) })
	}
	r.nodesCarved = true
}

// nodeCopies returns the payload of each copy of an index node from a commit, for
// when the one in the tree is damaged.
func (r *salvager) nodeCopies(key []byte, commit uint64) (payloads [][]byte) {
	r.carveNodes()
	for v := range r.versions(address{index.SealKind, schema.BucketIndex, key, single}) {
		if v.Commit == commit {
			payloads = append(payloads, v.Payload)
		}
	}
	return payloads
}
