package repair

import (
	"cmp"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/schema"
)

// An edit is one commit's change to an item, from the journal or set aside.
type edit struct {
	journal.Edits
	commit uint64
	aside  bool
	// uncertain is set if the edit came from a free page. It may then belong to a
	// commit that failed, whose number the next commit reused.
	uncertain bool
}

// readJournal collects the edits, and returns the last commit.
func (r *salvager) readJournal() uint64 {
	r.edits = map[item.Key][]edit{}
	starts := r.end.starts(r.ctx, r.tree)
	inTree := func(first uint64) (uint64, error) {
		group, err := r.end.group(r.tree, first)
		if err == nil {
			err = r.addGroup(first, version{group, true})
		}
		return group.Commit, err
	}
	whole := r.headKnown
	last := followJournal(r.state.Checkpoint, r.head, starts, inTree, func(_, _ uint64, _ error) { whole = false })
	if last > r.head && r.version >= disk.RingVersion {
		// The head is out of date, so it does not say whether a ring is in use.
		whole, r.headKnown = false, false
	}
	if !whole {
		clear(r.edits)
		last = r.searchJournal(starts, inTree)
	}
	if !r.headKnown {
		r.note(aboutCommits(Uncertain, last+1, 0, "there is no sign of such a commit, but damage could hide it"))
	}
	r.readAside()
	for _, edits := range r.edits {
		slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.commit, b.commit) })
	}
	return last
}

// searchJournal reads a journal that is damaged, or whose end is in doubt.
func (r *salvager) searchJournal(starts []uint64, inTree func(first uint64) (uint64, error)) uint64 {
	r.carve(journal.GroupKind, func(c candidate) [][]byte { return c.keyBefore(journal.KeyBytes) })
	// What lies in free pages beyond a known head was never acknowledged.
	beyond := func(commit uint64) bool { return r.headKnown && commit > r.head }
	inRings := r.carveRings()
	starts = sortedSet(append(starts, slices.DeleteFunc(slices.AppendSeq(r.commitsOutsideTree(journal.GroupKind), maps.Keys(inRings)), beyond)...))
	return followJournal(r.state.Checkpoint, r.head, starts,
		func(first uint64) (uint64, error) {
			last, err := inTree(first)
			if err == nil {
				return last, nil
			}
			found := slices.Collect(r.versions(address{journal.GroupKind, schema.BucketJournal, journal.Key(first), segmented}))
			if group, ok := inRings[first]; ok && group.current {
				found = slices.Insert(found, 0, group)
			} else if ok {
				found = append(found, group)
			}
			for _, group := range found {
				if !beyond(group.Commit) && r.addGroup(first, group) == nil {
					return group.Commit, nil
				}
			}
			return 0, err
		},
		func(first, last uint64, _ error) {
			r.note(aboutCommits(Lost, first, last, "what was changed then is unknown, and may be missing or out of date; later commits were applied"))
		})
}

// commitsOutsideTree returns the commits for which the search has found a seal of
// the given kind.
func (r *salvager) commitsOutsideTree(kind byte) (commits []uint64) {
	for id := range r.seals() {
		if commit, ok := journal.ParseKey([]byte(id.key)); ok && id.kind == kind {
			commits = append(commits, commit)
		}
	}
	return commits
}

// addGroup adds all the edits of a group, or none.
func (r *salvager) addGroup(first uint64, group version) error {
	records, err := journal.Split(group.Value, first)
	if err == nil && slices.ContainsFunc(records, malformed) {
		err = errs.Corrupt("malformed journal record")
	}
	for i := 0; err == nil && i < len(records); i++ {
		r.addRecord(records[i], edit{commit: first + uint64(i), uncertain: !group.current})
	}
	return err
}

func malformed(rec journal.Record) bool {
	for _, err := range rec.Entries() {
		if err != nil {
			return true
		}
	}
	return false
}

// addRecord adds each edit in rec, with the commit and flags of template.
func (r *salvager) addRecord(rec journal.Record, template edit) {
	for e := range rec.Entries() {
		template.Edits = e.Edits
		r.edits[e.Key] = append(r.edits[e.Key], template)
	}
}

// readAside adds the edits that were set aside. They are never changed or deleted,
// so a copy in a free page is as good as one in the tree.
func (r *salvager) readAside() {
	var commits []uint64
	err := r.tree.Scan(schema.BucketAside, nil, func(key, _ []byte) bool {
		commit, _ := journal.ParseKey(key)
		commits = append(commits, commit)
		return true
	})
	if err == nil && commits == nil && r.pages == nil {
		return
	}
	for _, commit := range sortedSet(append(commits, r.commitsOutsideTree(journal.AsideKind)...)) {
		found := false
		for v := range r.versions(address{journal.AsideKind, schema.BucketAside, journal.Key(commit), segmented}) {
			if found = !malformed(v.Payload); found {
				r.addRecord(v.Payload, edit{commit: commit, aside: true})
				break
			}
		}
		if !found {
			r.note(aboutCommits(Lost, commit, commit, "edits that had been set aside are damaged"))
		}
	}
}

// A recovered is the best version of an item that was found, and what is wrong
// with it, if anything.
type recovered struct {
	key    item.Key
	value  item.Value // nil if it is absent or lost
	commit uint64     // the commit that wrote value
	listed uint64     // the commit that the index lists for the item, if that is later
	edited uint64     // the commit of the last edit that was replayed

	problem Problem // empty if value is right
	detail  string
}

// replay applies the edits that are newer than f.
func (f *recovered) replay(edits []edit) {
	for _, e := range edits {
		switch {
		case e.commit <= f.commit || e.aside && e.commit <= f.listed:
			continue
		case e.Replaces():
			f.problem = ""
		case f.problem == Lost && f.key.Kind() == item.Cells:
			continue // applying the edits to air would make a false chunk
		case f.problem == Lost:
			f.problem, f.detail = Partial, f.detail+"; only what the journal wrote to it was kept"
		}
		var err error
		f.edited = e.commit
		if f.value, err = e.Apply(f.key.Kind(), f.value); err != nil {
			f.value, f.problem, f.detail = nil, Lost, cause(err)
		} else if e.uncertain && f.problem == "" {
			f.problem, f.detail = Uncertain, "an edit to it was found only in free pages"
		}
	}
	if set, ok := f.value.(*components.Set); ok && set.Len() == 0 {
		f.value = nil
	}
}
