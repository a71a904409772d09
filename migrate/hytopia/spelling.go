package hytopia

import (
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A spelling is one of several equivalent ways to write a block in JSON, other than
// the editor's. A script may use one for every block of a map, so spellings are stored
// for each chunk, at a few bytes a block.
type spelling uint8

const (
	usual        spelling = iota
	bareZero              // 0, where the editor leaves the key out
	onlyID                // {"i":7}
	unrotated             // {"i":7,"r":0}
	airID                 // {"i":0}
	airUnrotated          // {"i":0,"r":0}
)

// of returns the spelling for a block of an id. Air has spellings of its own, so
// that a block that is dug out later leaves nothing in an export.
func (s spelling) of(id voxel.BlockID) spelling {
	if id == voxel.Air {
		return s + airID - onlyID
	}
	return s
}

func (s spelling) isAir() bool { return s == bareZero || s >= airID }

// spellingNames are the keys of a spellingComponent.
var spellingNames = [...]string{bareZero: "zero", onlyID: "id", unrotated: "unrotated", airID: "airId", airUnrotated: "airUnrotated"}

// spellings has the cells of one chunk whose spelling is not usual.
type spellings map[chunk.Index]spelling

func loadSpellings(tx *store.Tx, at chunk.Pos) (spellings, error) {
	var lists map[string][]chunk.Index
	_, err := tx.ChunkComponent(at, spellingComponent, &lists)
	return spellingsOf(lists), err
}

func spellingsOf(lists map[string][]chunk.Index) spellings {
	s := spellings{}
	for kind, name := range spellingNames {
		for _, i := range lists[name] {
			s[i] = spelling(kind)
		}
	}
	return s
}

func (s spellings) set(i chunk.Index, kind spelling) {
	if kind == usual {
		delete(s, i)
	} else {
		s[i] = kind
	}
}

func (s spellings) save(tx *store.Tx, at chunk.Pos) error {
	if len(s) == 0 {
		return tx.DeleteChunkComponent(at, spellingComponent)
	}
	lists := map[string][]chunk.Index{}
	for _, i := range slices.Sorted(maps.Keys(s)) {
		name := spellingNames[s[i]]
		lists[name] = append(lists[name], i)
	}
	return tx.SetChunkComponent(at, spellingComponent, lists)
}
