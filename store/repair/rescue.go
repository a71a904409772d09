package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/schema"
)

// A rescue finds the best version of each item in a file. The index gives an
// item's commit and checksum, so a value that matches it is right wherever in
// the file it lies. Anything less is a finding.
type rescue struct {
	*basis
	shape schema.Shape
	edits map[item.Key][]edit // of the items that are yet to be kept
	note  func(Finding)
	keep  func(item.Key, item.Value) error

	nodesCarved bool
}

// A claim is an entry of the index.
type claim struct {
	index.Entry
	doubtful bool // it is from a node that may be out of date
}

// kind keeps every item of a kind.
func (r *rescue) kind(kind item.Kind, nodes *index.Cache) error {
	var (
		missing []claim
		gaps    []index.Gap
	)
	if r.noIndex != nil {
		gaps = append(gaps, index.Whole(kind, r.noIndex))
	}
	err := index.Tree{Root: r.state.Index, Reader: r.tree, Cache: nodes}.Walk(kind, index.Visitor{
		Copies: r.spareNodes,
		Gap: func(g index.Gap) error {
			gaps = append(gaps, g)
			return nil
		},
		Entry: func(e index.Entry) error {
			f, found := r.exact(claim{Entry: e})
			if found {
				return r.finish(f)
			}
			missing = append(missing, claim{Entry: e})
			return r.ctx.Err()
		},
	})
	if err == nil && gaps != nil {
		missing, err = r.bridge(kind, gaps, missing)
	}
	if err != nil {
		return err
	}
	r.carveFor(kind, missing)
	for _, c := range missing {
		if err := r.finish(r.nearest(c)); err != nil {
			return err
		}
	}
	// What is left was absent at the checkpoint.
	for _, k := range slices.SortedFunc(maps.Keys(r.edits), item.Key.Compare) {
		if k.Kind() != kind {
			continue
		}
		if err := r.finish(find{key: k, listed: r.state.Horizon}); err != nil {
			return err
		}
	}
	return nil
}

// finish brings an item up to date, and keeps it.
func (r *rescue) finish(f find) error {
	f.replay(r.edits[f.key])
	delete(r.edits, f.key)
	if _, err := (item.Stored{Key: f.key}).Decode(r.shape); err != nil && f.value != nil {
		f = find{key: f.key, problem: Lost, detail: cause(err)}
	}
	if f.problem == Lost && f.key.Kind() == item.StoredIDs {
		f.problem, f.detail = Partial, f.detail+"; it now has the ids that are in the chunks"
	}
	if f.problem != "" {
		r.note(about(f.key, f.problem, "%s", f.detail))
	}
	if err := r.ctx.Err(); err != nil || f.value == nil {
		return err
	}
	return r.keep(f.key, f.value)
}

// exact returns the version that c describes.
func (r *rescue) exact(c claim) (f find, found bool) {
	f = find{key: c.Key, commit: c.Commit}
	if c.Size == 0 {
		return f, true
	}
	payload, err := disk.PayloadOf(r.tree, c.Entry)
	if err != nil {
		for v := range r.versions(addressOf(c.Key)) {
			if v.Commit == c.Commit && len(v.Payload) == c.Size && seal.Sum(v.Payload) == c.Sum {
				if payload = v.Payload; c.doubtful && !v.current {
					f.doubt()
				}
				break
			}
		}
	}
	f.value, err = item.Decode(c.Key.Kind(), payload)
	return f, payload != nil && err == nil
}

func (f *find) doubt() {
	f.problem, f.detail = Uncertain, fmt.Sprintf("the version of commit %d is the newest that was found, but it may since have been changed or deleted", f.commit)
}

// nearest returns the version that c describes, or else the newest.
func (r *rescue) nearest(c claim) find {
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
		f.doubt()
	}
	return f
}

// newest returns the newest version of an item that decodes.
func (r *rescue) newest(k item.Key) (f find, current, found bool) {
	for v := range r.versions(addressOf(k)) {
		if value, err := item.Decode(k.Kind(), v.Payload); err == nil && value != nil {
			return find{key: k, value: value, commit: v.Commit}, v.current, true
		}
	}
	return find{key: k}, false, false
}

// carveFor searches the file for the seals of some items of a kind.
func (r *rescue) carveFor(kind item.Kind, claims []claim) {
	if len(claims) == 0 {
		return
	}
	type header struct {
		commit  uint64
		payload int
	}
	wanted := map[header][][]byte{}
	for _, c := range claims {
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

func (r *rescue) carveNodes() {
	const keyBytes = 8
	if !r.nodesCarved {
		r.carve(index.SealKind, func(c candidate) [][]byte { return c.keyBefore(keyBytes) })
	}
	r.nodesCarved = true
}

func (r *rescue) spareNodes(key []byte, commit uint64) (payloads [][]byte) {
	r.carveNodes()
	for v := range r.versions(address{index.SealKind, schema.BucketIndex, key, single}) {
		if v.Commit == commit {
			payloads = append(payloads, v.Payload)
		}
	}
	return payloads
}
