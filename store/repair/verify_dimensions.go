package repair

import (
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// readTable reads the table of dimensions. Damage to it is reported with the other items'.
func (v *verifier) readTable() {
	table, ok := v.get(item.DimensionsKey)
	v.Table, v.tableKnown = item.As[*item.DimensionTable](table), ok
	if table != nil && v.header.Version != 0 {
		v.passes(Meta, v.header.Version.Check(item.DimensionsKey))
	}
}

// checkPlace checks that an item outside the main dimension lies in one that exists,
// and reports whether the other checks apply to it.
func (v *verifier) checkPlace(k item.Key) bool {
	if k.Dimension() == item.Main || !v.tableKnown || v.replayed == nil {
		return true
	}
	err := v.Check(k)
	// Replay leaves unresolved heights, which come to nothing, where chunks were purged.
	if _, replayed := v.replayed[k]; err != nil && (!replayed || k.Kind() != item.Heights) {
		v.noteAbout(k, Damaged, "%s", cause(err))
	}
	return err == nil
}

// purged reports whether a stored item is of a dimension that the journal has purged.
func (v *verifier) purged(stored index.Entry) bool {
	_, replaced := v.replayed[stored.Key]
	d, listed := v.Numbered(stored.Key.Dimension())
	return replaced && v.tableKnown && (!listed || stored.Commit < d.Created)
}

func (v *verifier) noteGap(g index.Gap) {
	v.hasGaps = true
	findings := v.unindexed(g, v.header.Version, v.existing()...)
	for _, f := range findings {
		v.note(f)
	}
	// It may list nothing that exists, but a backup would still have to read it.
	if findings == nil && g.From.Kind().Spatial() && g.From.Dimension() != item.Main {
		v.passes(Index, g.Err)
	}
}
