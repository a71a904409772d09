package repair

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/recovery"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/schema"
)

// checkJournal checks each group and, if nothing is missing, replays them as Open would.
func (v *verifier) checkJournal(end journalEnd, headIntact bool) {
	whole := headIntact
	followJournal(v.state.Checkpoint, v.Commit, end.starts(v.ctx, v.tree),
		func(first uint64) (uint64, error) {
			group, err := end.group(v.tree, first)
			if err == nil {
				_, err = journal.Split(group, first)
			}
			return group.Commit, err
		},
		func(first, last uint64, err error) {
			v.note(aboutCommits(Damaged, first, last, cause(err)))
			whole = false
		})
	var unreplayed []item.Key
	if whole {
		unreplayed = v.replay()
	}
	v.readTable()
	for _, k := range unreplayed {
		if k.Kind() != item.Heights {
			v.noteAbout(k, SetAside, "the journal has edits to it that cannot be replayed")
		}
	}
	v.checkAside()
}

func (v *verifier) readCommits(bucket string, kind byte, commit uint64) (seal.Value, error) {
	return seal.Get(v.tree, bucket, kind, withoutSegment(journal.Key(commit)))
}

func withoutSegment(key []byte) []byte { return key[:len(key)-2] }

// replay returns the items that are too damaged to take their edits.
func (v *verifier) replay() []item.Key {
	j, _, err := journal.Open(journal.Config{Store: disk.NewVersioned(v.tree, v.header.Version), World: v.header.ID})
	if !v.passes(Journal, err) {
		return nil
	}
	result, err := recovery.Replay(j, disk.New(v.tree, indexCacheBytes), v.state.Checkpoint)
	if !v.passes(Journal, err) {
		return nil
	}
	v.replayed = map[item.Key]cache.Replayed{}
	for _, c := range result.Items {
		v.replayed[c.Key] = c
	}
	slices.SortFunc(result.Damaged, item.Key.Compare)
	return result.Damaged
}

// checkAside reports the edits that were set aside, unless their item has since
// been replaced or deleted.
func (v *verifier) checkAside() {
	waiting := map[item.Key]uint64{}
	for _, commit := range commitsIn(v.ctx, v.tree, schema.BucketAside) {
		aside, err := v.readCommits(schema.BucketAside, journal.AsideKind, commit)
		for e, malformed := range journal.Record(aside.Payload).Entries() {
			if err = malformed; err != nil {
				break
			}
			listed, unknown := v.index.Get(e.Key)
			if listed.Commit == 0 && unknown == nil {
				listed.Commit = v.state.Horizon
			}
			if _, replaced := v.replayed[e.Key]; !replaced && listed.Commit < commit {
				waiting[e.Key] = commit
			}
		}
		if err != nil {
			v.note(aboutCommits(Damaged, commit, commit, "edits that were set aside: "+cause(err)))
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(waiting), item.Key.Compare) {
		v.noteAbout(k, SetAside, "edits to it, up to commit %d, could not be replayed", waiting[k])
	}
}
