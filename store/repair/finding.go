package repair

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/errs"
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
	// Dimensions is the table of their names and shapes or, in a Place that names one, its entry.
	Dimensions Kind = "dimensions"
	// History is all of the world's history. A finding's Detail says which part.
	History Kind = "history"
)

// The parts that organize the file.
const (
	File     Kind = "file" // its length, meta pages and trees of pages
	Freelist Kind = "freelist"
	Meta     Kind = "meta" // the format version, shape, epochs and root of the index
	Journal  Kind = "journal"
	Index    Kind = "index"
)

// A Problem is what is wrong with a part.
type Problem string

// What [Verify] finds.
const (
	Damaged  Problem = "damaged"  // it is altered, out of date or missing
	Unlisted Problem = "unlisted" // it is in the file, but not in the index, so no read sees it
	SetAside Problem = "setAside" // edits to it could not be replayed, and wait for a salvage
	Mismatch Problem = "mismatch" // it reads, but disagrees with the chunks, or with the rest of the history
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
	// Dimension is the name of the dimension that Chunk is in, which is "" for the main one.
	// One whose name is lost is called "unnamed-" and a number.
	Dimension string
}

// key returns the item at p, if p is one, as if it were in the main dimension.
func (p Place) key() (item.Key, bool) {
	kind, found := itemKind(p.Kind)
	switch {
	case !found:
		return item.Key{}, false
	case kind == item.Dimensions:
		return item.DimensionsKey, true
	case kind.Spatial():
		return item.Main.At(kind, p.Chunk), true
	}
	return item.Named(kind, p.Key), true
}

// String returns a form like "chunk (3,0,-7)", or `chunk (3,0,-7) in dimension "nether"`.
func (p Place) String() string {
	if p.Kind == Dimensions && p.Dimension != "" {
		return fmt.Sprintf("dimension %q", p.Dimension)
	}
	return p.local() + p.inDimension()
}

// local names p without its dimension.
func (p Place) local() string {
	if k, ok := p.key(); ok {
		return k.String()
	}
	return string(p.Kind)
}

func (p Place) inDimension() string {
	if p.Dimension == "" {
		return ""
	}
	return fmt.Sprintf(" in dimension %q", p.Dimension)
}

// A Finding is one thing that is wrong.
type Finding struct {
	Problem Problem
	// Place has only its Kind and Dimension if the Problem is Unindexed. The range is
	// then from From up to but not including Before, in the order in which a Tx lists
	// them. Nil is the start or the end of the kind.
	Place
	From, Before *Place
	// Commits are the first and last that a finding about the Journal concerns,
	// if known. A last of 0 means any from the first on.
	Commits [2]uint64
	Detail  string // an explanation to show to a person
}

func damageTo(kind Kind, err error) Finding {
	return Finding{Problem: Damaged, Place: Place{Kind: kind}, Detail: cause(err)}
}

// cause returns the text of an error without saying that it is damage.
func cause(err error) string {
	return strings.ReplaceAll(err.Error(), errs.ErrCorrupt.Error()+": ", "")
}

// Covers reports whether f is about p, whose position is wrapped.
func (f Finding) Covers(p Place) bool {
	if f.Problem != Unindexed || f.Kind != p.Kind || f.Dimension != p.Dimension {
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
	kind, isItem := itemKind(f.Kind)
	single := isItem && kinds[kind].single
	switch first, last := f.Commits[0], f.Commits[1]; {
	case f.Problem == Unindexed && !single:
		where = "all " + strings.TrimSuffix(string(f.Kind), "s") + "s" + f.inDimension()
		if f.From != nil {
			where += " from " + f.From.local()
		}
		if f.Before != nil {
			where += " before " + f.Before.local()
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
		Problem   Problem `json:"problem"`
		Kind      Kind    `json:"kind"`
		Dimension string  `json:"dimension,omitempty"`
		placeJSON
		From    *placeJSON `json:"from,omitempty"`
		Before  *placeJSON `json:"before,omitempty"`
		Commits [2]uint64  `json:"commits,omitzero"`
		Detail  string     `json:"detail"`
	}{f.Problem, f.Kind, f.Dimension, place, f.From.toJSON(), f.Before.toJSON(), f.Commits, f.Detail})
}
