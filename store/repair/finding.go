package repair

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A Kind is a part of a world's file.
type Kind string

// The parts that hold a world's content.
const (
	Chunk      Kind = "chunk"      // the cells of one chunk
	Components Kind = "components" // of one chunk and its cells
	Heights    Kind = "heights"    // over one column of chunks
	Record     Kind = "record"
	BlockTable Kind = "blockTable"
	StoredIDs  Kind = "storedIds" // the set of block ids ever stored
	Migration  Kind = "migration" // the record that a migration was applied
)

// The parts that organize the file.
const (
	File     Kind = "file" // its length, meta pages and trees of pages
	Freelist Kind = "freelist"
	Meta     Kind = "meta" // the format version, shape, epochs and root of the index
	Journal  Kind = "journal"
	Index    Kind = "index"
)

var kinds = [...]Kind{
	item.Cells: Chunk, item.Components: Components, item.Heights: Heights, item.Record: Record,
	item.Blocks: BlockTable, item.StoredIDs: StoredIDs, item.Migration: Migration,
}

// A Problem is what is wrong with a part.
type Problem string

// What [Verify] finds.
const (
	Damaged  Problem = "damaged"  // it is altered, out of date or missing
	Unlisted Problem = "unlisted" // it is in the file, but not in the index, so no read sees it
	SetAside Problem = "setAside" // edits to it could not be replayed, and wait for a salvage
	Mismatch Problem = "mismatch" // it reads, but disagrees with the chunks
)

// What [Salvage] finds.
const (
	Lost      Problem = "lost"      // the new world lacks it
	Partial   Problem = "partial"   // it has only the part that could be rebuilt
	Stale     Problem = "stale"     // it has an older version
	Uncertain Problem = "uncertain" // it has the newest that was found, which may not be the last
)

// Unindexed is a range of content for which the index is damaged. Reading any of
// it fails. [Salvage] takes what the file holds there, but cannot prove that
// nothing is missing or out of date.
const Unindexed Problem = "unindexed"

// A Place names a part of a world's file.
type Place struct {
	Kind  Kind
	Chunk chunk.Pos // of a Chunk or its Components; Y is 0 for Heights
	Key   string    // of a Record or a Migration
}

func placeOf(k item.Key) Place {
	if k.Kind().Spatial() {
		return Place{Kind: kinds[k.Kind()], Chunk: k.Pos()}
	}
	return Place{Kind: kinds[k.Kind()], Key: k.Name()}
}

// key returns the item at p, if p is one.
func (p Place) key() (item.Key, bool) {
	for kind := item.Cells; int(kind) < len(kinds); kind++ {
		switch {
		case kinds[kind] != p.Kind:
		case kind.Spatial():
			return item.Main.At(kind, p.Chunk), true
		default:
			return item.Named(kind, p.Key), true
		}
	}
	return item.Key{}, false
}

// String returns a form like "chunk (3,0,-7)".
func (p Place) String() string {
	if k, ok := p.key(); ok {
		return k.String()
	}
	return string(p.Kind)
}

// A Finding is one thing that is wrong.
type Finding struct {
	Problem Problem
	// Place has only its Kind if the Problem is Unindexed. The range is then
	// from From up to but not including Before, in the order in which a Tx lists
	// them. Nil is the start or the end of the kind.
	Place
	From, Before *Place
	// Commits are the first and last that a finding about the Journal concerns,
	// if known. A last of 0 means any from the first on.
	Commits [2]uint64
	Detail  string // an explanation to show to a person
}

func about(k item.Key, problem Problem, format string, args ...any) Finding {
	return Finding{Problem: problem, Place: placeOf(k), Detail: fmt.Sprintf(format, args...)}
}

func damageTo(kind Kind, err error) Finding {
	return Finding{Problem: Damaged, Place: Place{Kind: kind}, Detail: cause(err)}
}

func unindexed(g index.Gap) Finding {
	kind := g.From.Kind()
	f, whole := Finding{Problem: Unindexed, Place: Place{Kind: kinds[kind]}, Detail: cause(g.Err)}, index.Whole(kind, nil)
	if g.From != whole.From {
		f.From = new(placeOf(g.From))
	}
	if g.To != whole.To {
		f.Before = new(placeOf(g.To))
	}
	return f
}

// cause returns the text of an error without saying that it is damage.
func cause(err error) string {
	return strings.ReplaceAll(err.Error(), errs.ErrCorrupt.Error()+": ", "")
}

// Covers reports whether f is about p, whose position is wrapped.
func (f Finding) Covers(p Place) bool {
	if f.Problem != Unindexed || f.Kind != p.Kind {
		return f.Place == p
	}
	below := func(end *Place) bool {
		a, _ := p.key()
		b, _ := end.key()
		return a.Compare(b) < 0
	}
	return (f.From == nil || !below(f.From)) && (f.Before == nil || below(f.Before))
}

// String returns a form like "chunk (3,0,-7): damaged: checksum mismatch".
func (f Finding) String() string {
	where := f.Place.String()
	switch first, last := f.Commits[0], f.Commits[1]; {
	case f.Problem == Unindexed && f.Kind != BlockTable && f.Kind != StoredIDs:
		where = "all " + strings.TrimSuffix(string(f.Kind), "s") + "s"
		if f.From != nil {
			where += " from " + f.From.String()
		}
		if f.Before != nil {
			where += " before " + f.Before.String()
		}
	case first == 0:
	case last == 0:
		where += fmt.Sprintf(" from commit %d on", first)
	case last == first:
		where += fmt.Sprintf(" at commit %d", first)
	default:
		where += fmt.Sprintf(" at commits %d to %d", first, last)
	}
	return fmt.Sprintf("%s: %s: %s", where, f.Problem, f.Detail)
}

type placeJSON struct {
	Chunk *[3]int `json:"chunk,omitempty"`
	Key   string  `json:"key,omitempty"`
}

func (p *Place) toJSON() *placeJSON {
	if p == nil {
		return nil
	}
	if k, _ := p.key(); k.Kind().Spatial() {
		return &placeJSON{Chunk: &[3]int{p.Chunk.X, p.Chunk.Y, p.Chunk.Z}}
	}
	return &placeJSON{Key: p.Key}
}

// MarshalJSON returns an object with only the fields that apply to f.
func (f Finding) MarshalJSON() ([]byte, error) {
	var place placeJSON
	if f.Problem != Unindexed {
		place = *f.toJSON()
	}
	return json.Marshal(struct {
		Problem Problem `json:"problem"`
		Kind    Kind    `json:"kind"`
		placeJSON
		From    *placeJSON `json:"from,omitempty"`
		Before  *placeJSON `json:"before,omitempty"`
		Commits [2]uint64  `json:"commits,omitzero"`
		Detail  string     `json:"detail"`
	}{f.Problem, f.Kind, place, f.From.toJSON(), f.Before.toJSON(), f.Commits, f.Detail})
}
