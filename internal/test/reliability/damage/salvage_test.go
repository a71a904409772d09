package damage

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/repair"
)

// salvage checks that what Salvage keeps is right, and that it lists whatever
// it lost. If thorough is set, it must also recover every item whose bytes are
// still in the file.
func (tr trial) salvage(w *world, name string, thorough bool) []repair.Finding {
	output := filepath.Join(tr.dir, name)
	result, err := repair.Salvage(tr.Context(), tr.path, output, &repair.SalvageOptions{Shape: shape})
	if (errors.Is(err, store.ErrCorrupt) || errors.Is(err, store.ErrNotWorld)) && !tr.anythingLeft() {
		tr.tally["salvage: nothing is left"]++
		return nil
	}
	storetest.Check(tr, err)
	saved := storetest.Open(tr, output, &store.Options{ReadOnly: true, Shape: shape})
	got := observe(tr.T, saved, tr.places)
	// A salvage that has found no sign of the history cannot list it. Nor does it list the
	// old values that were unknown when later writes replaced them.
	if failures := tr.readPast(saved); failures != nil && w == tr.world && !slices.ContainsFunc(result.Losses, isHistory) &&
		(len(result.Losses) == 0 || !errors.Is(failures[0], history.ErrOff)) {
		tr.Fatalf("Salvage lists only %v, but the past gives: %v", result.Losses, failures[0])
	}
	storetest.Check(tr, saved.Close())

	whole := true
	for _, p := range tr.places {
		storetest.Check(tr, got[p].err)
		tr.checkListed(w, result.Losses, p, got[p])
		// Salvage itself checks the heights against the cells.
		if got[p] == w.latest()[p] || p.Kind == repair.Heights || p.Kind == repair.Index {
			continue
		}
		whole = false
		switch named := covered(result.Losses, p); {
		case p.Dimension != "" && got[dimensionTable] != w.latest()[dimensionTable]:
			// It may be under another name. That the table is listed is checked in its turn.
		case !named && !changedByLostCommit(w, result.Losses, p):
			tr.Fatalf("Salvage has %v wrong (as absent: %t), but lists only %v", p, got[p].hash == 0, result.Losses)
		case thorough && named && tr.recoverable(result.Losses, p):
			tr.Fatalf("Salvage gave up on %v, which is intact; it lists %v", p, result.Losses)
		}
	}
	for _, p := range tr.places {
		if whole && got[p] != w.latest()[p] {
			tr.Fatalf("Salvage has all the content, but has %v wrong", p)
		}
	}
	switch {
	case len(result.Losses) == 0:
		tr.tally["salvage: whole, with nothing listed"]++
	case whole:
		tr.tally["salvage: whole, with doubts listed"]++
	default:
		tr.tally["salvage: losses, all listed"]++
	}
	return result.Losses
}

// checkListed checks that what the list says of a place is true.
func (tr trial) checkListed(w *world, losses []repair.Finding, p repair.Place, got answer) {
	for _, f := range losses {
		switch {
		case f.Place != p:
		case f.Problem == repair.Lost && got.hash != 0:
			tr.Fatalf("Salvage lists %v, but the new world has it", f)
		case f.Problem == repair.Stale && !w.crashed && p.Kind != repair.StoredIDs && p != dimensionTable && got.hash != 0 &&
			!slices.ContainsFunc(w.byCommit, func(old answers) bool { return old[p] == got }):
			tr.Fatalf("Salvage lists %v, but the world never had that version", f)
		}
	}
}

func changedByLostCommit(w *world, losses []repair.Finding, p repair.Place) bool {
	return slices.ContainsFunc(losses, func(f repair.Finding) bool {
		first, last := int(f.Commits[0]), len(w.byCommit)-1
		if f.Commits[1] != 0 {
			last = min(last, int(f.Commits[1]))
		}
		for commit := first; f.Kind == repair.Journal && commit > 0 && commit <= last; commit++ {
			if w.byCommit[commit][p] != w.byCommit[commit-1][p] {
				return true
			}
		}
		return false
	})
}

// recoverable reports whether the damaged file has all the seals of an item, and
// everything else that Salvage needs to be sure of that version.
func (tr trial) recoverable(losses []repair.Finding, p repair.Place) bool {
	if slices.ContainsFunc(losses, func(f repair.Finding) bool {
		return f.Kind == repair.Journal || f.Problem == repair.Unindexed && f.Covers(p) ||
			p.Kind == repair.Components && f.Covers(repair.Place{Kind: repair.Chunk, Chunk: p.Chunk, Dimension: p.Dimension})
	}) {
		return false
	}
	want := keyOf(p)
	for _, v := range newImage(tr.intact).values[disk.BucketOf(want.Kind())] {
		for part := range disk.Parts(v.key, v.data) {
			if k, _, _ := disk.ItemOf(want.Kind(), part.Key); k == want && !bytes.Contains(tr.file, v.data[part.Offset:][:part.Size]) {
				return false
			}
		}
	}
	return true
}

// anythingLeft reports whether any value is still in its place, in a page that can be recognized.
func (tr trial) anythingLeft() bool {
	for bucket, values := range tr.values {
		for _, v := range values {
			page, end := v.start/pageSize*pageSize, v.start+len(v.key)+len(v.data)
			if bucket != "root" && len(tr.harms) == 1 && end <= len(tr.file) && bytes.Equal(tr.file[page:end], tr.data[page:end]) {
				return true
			}
		}
	}
	return false
}
