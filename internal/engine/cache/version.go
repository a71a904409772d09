package cache

import (
	"sync/atomic"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Form says where a version's base is.
type Form uint8

// The forms.
const (
	Loaded  Form = iota // in Value, which is nil if the item is absent
	Encoded             // in Payload, which is nil if the item was absent
	OnDisk              // whatever the disk has now
	Damaged             // nowhere: it was unreadable when it was overwritten
)

// A Version is an item from one commit until its next version. Pokes do not end
// it: they are appended to its delta, and each pin sees those up to its own commit.
// Nothing else that a reader uses ever changes, so readers take no lock.
type Version struct {
	fetched atomic.Bool // a reader has wanted the whole value
	pokes   int32       // how many are in filter; only the writer reads it without the lock
	filter  filter      // of the pokes after commit; nil unless it is Loaded and has some
	content

	applied uint32 // where in the log's edits those that value lacks start
	size    int64
	holder  *Pin // whose budget pays for it, if it is not the newest; guarded by the cache's lock
}

// content is the part of a Version that the rest follows from.
type content struct {
	value  item.Value // if it is Loaded: the item as of commit
	commit uint64     // the first that sees it; only a lower bound if it is OnDisk
	form   Form

	unreadable bool // it is OnDisk, where a checkpoint has found it damaged

	log     *deltaLog     // every edit since base; later versions may share it, and append to it
	base    uint64        // the commit that the log starts from
	payload []byte        // the item as of base; nil unless the disk may lack that
	summary *item.Summary // of a value that was evicted; may be nil
}

// uncached stands for every item that has no entry.
var uncached = build(content{form: OnDisk})

// Form returns where v's base is.
func (v *Version) Form() Form { return v.form }

// Base returns the value of a Loaded version, without any pokes made since.
func (v *Version) Base() item.Value { return v.value }

// Summary returns what is known of a value that is not Loaded, or nil.
func (v *Version) Summary() *item.Summary { return v.summary }

// NoteFetched records that a reader has wanted the whole of v.
func (v *Version) NoteFetched() {
	if !v.fetched.Load() {
		v.fetched.Store(true)
	}
}

// Fetched reports whether [Version.NoteFetched] has been called.
func (v *Version) Fetched() bool { return v.fetched.Load() }

// Edited reports whether v has a delta whose base was readable when it was last looked at.
func (v *Version) Edited() bool { return v.log != nil && !v.unreadable }

// Poked reports whether a Loaded version may have pokes that its base lacks.
func (v *Version) Poked() bool { return v.filter != nil }

// PokeCount returns how many pokes the base lacks. It is for the writer alone.
func (v *Version) PokeCount() int { return int(v.pokes) }

// MayHavePoke reports whether [Version.PokeOf] is worth asking of a Poked version.
func (v *Version) MayHavePoke(i chunk.Index) bool { return v.filter.has(i) }

// PokeOf returns the last poke of a cell that p sees and the base lacks.
func (v *Version) PokeOf(i chunk.Index, p *Pin) (cell voxel.Cell, found bool) {
	return v.log.delta().upTo(p.commit).Edits()[v.applied:].LastPoke(i)
}

// A State is an item as one pin sees it: a base, and edits to apply to that.
type State struct {
	// Commit last changed the item. It is only a lower bound unless the state is Known.
	Commit  uint64
	Form    Form
	Value   item.Value
	Payload []byte
	// Delta may, if the base is OnDisk, start with edits that the disk already has.
	Delta Delta
}

// At returns what p sees of v.
func (v *Version) At(p *Pin) State {
	delta := v.log.delta().upTo(p.commit)
	s := State{Commit: max(v.commit, delta.last()), Form: v.form, Value: v.value, Delta: delta.After(v.base)}
	if v.form != Loaded || s.Delta.Empty() {
		s.Payload = v.payload
	} else {
		s.Delta = delta.After(v.commit)
	}
	return s
}

// Known reports whether [State.Stamp] can answer without the disk.
func (s State) Known() bool { return s.Form != OnDisk || !s.Delta.Empty() }

// Stamp describes a Known state.
func (s State) Stamp(k item.Key) item.Stamp {
	return item.Stamp{Key: k, Commit: s.Commit, Exists: s.Form != Loaded || s.Value != nil}
}

// last returns the last commit that changed v.
func (v *Version) last() uint64 { return max(v.commit, v.log.delta().last()) }

// overhead is the memory of an entry, a version and their places in the tables.
const overhead = 320

// storedBytes is the memory that v would still take without its value.
func (v *Version) storedBytes() int64 { return int64(overhead + cap(v.payload) + v.log.memoryBytes()) }

// memoryOf returns the memory of a value, which may be nil.
func memoryOf(v item.Value) int64 {
	if v == nil {
		return 0
	}
	return int64(v.MemoryBytes())
}

// build returns a new version with the given content.
func build(c content) *Version {
	v := &Version{content: c}
	v.size = v.storedBytes() + int64(v.summary.MemoryBytes())
	if v.value == nil {
		return v
	}
	v.size += int64(v.value.MemoryBytes())
	if pokes := v.log.delta().After(v.commit); v.log != nil {
		if v.applied = pokes.start; !pokes.Empty() {
			v.filter, v.pokes = newFilter(pokes.Edits()), int32(pokes.Edits().Pokes())
			v.size += int64(v.filter.memoryBytes())
		}
	}
	return v
}

// loaded returns v with a value that includes its edits up to a commit.
func (v *Version) loaded(commit uint64, value item.Value) *Version {
	return build(content{commit: commit, value: value, base: v.base, payload: v.payload, log: v.log})
}

// withLog returns v with another delta.
func (v *Version) withLog(log *deltaLog) *Version {
	next := v.content
	next.log = log
	return build(next)
}

// from returns a version that starts at a later commit than v, and shows the pins from
// there on what v does.
func (v *Version) from(commit uint64) *Version {
	next := v.content
	next.commit = commit
	if pokes := v.log.delta().After(v.commit).upTo(commit); v.form == Loaded && !pokes.Empty() {
		cells := v.value.(*chunk.Chunk).Clone()
		pokes.Edits().ApplyPokes(cells)
		next.value = cells
	}
	return build(next)
}

// tryAppend adds a commit's pokes to v in place, unless it has no room for them.
func (v *Version) tryAppend(commit uint64, pokes journal.Edits) bool {
	if !v.log.hasRoom(pokes) || v.form == Loaded && !v.filter.suits(int(v.pokes)+pokes.Pokes()) {
		return false
	}
	if v.log.append(commit, pokes); v.filter != nil {
		v.filter.add(pokes)
		v.pokes += int32(pokes.Pokes())
	}
	return true
}
