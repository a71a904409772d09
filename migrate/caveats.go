package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/voxel"
)

// caveats are what a pass could not count or could not move in one dimension. They
// become [Result.Notes].
type caveats struct {
	damaged      int64 // chunks left out whose components could not be read
	movedCells   bool
	movedNBT     bool
	splitColumns bool
	unmovedNBT   tally // keys and components of Minecraft's
	keptAsIs     tally // other components of chunks that were cut or moved
}

const homelessColumns = "Minecraft columns keep their biomes and entities only in a shape that has some y from 0 to 31"

func (c *caveats) movedColumn(offset voxel.Pos, unmoved []string) {
	c.movedNBT = c.movedNBT || offset != voxel.Pos{}
	c.splitColumns = c.splitColumns || offset.X%mccolumn.Side != 0 || offset.Z%mccolumn.Side != 0
	for _, name := range unmoved {
		c.unmovedNBT.add(name)
	}
}

// note adds the caveats of the dimension to the job's result.
func (p *dimensionPass) note() {
	c, hasRecords := &p.caveats, false
	for range p.source.Records("") {
		hasRecords = true
		break
	}
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{c.damaged > 0, fmt.Sprintf("chunks left out whose components are damaged, and so are not counted: %d", c.damaged)},
		{p.move.homeless, homelessColumns},
		{c.splitColumns, "the offset is not a multiple of 16 in x and z, so each Minecraft column has the status and structures " +
			"of the old one that covers most of it, and biomes are moved to the nearest cell"},
		{c.movedNBT, "Minecraft's own positions are moved, but not those in commands, items or mods' data"},
		{len(c.unmovedNBT.counts) > 0, "positions could not be moved in this data of Minecraft's: " + c.unmovedNBT.String()},
		{len(c.keptAsIs.counts) > 0, "these components of chunks that are cut or moved stay as they are, with any positions in them: " + c.keptAsIs.String()},
		{c.movedCells && hasRecords, "records stay as they are, so any positions in them, such as those of players, are the old ones"},
	} {
		if note.applies && p.name == "" {
			p.Notes = append(p.Notes, note.text)
		} else if note.applies {
			p.Notes = append(p.Notes, fmt.Sprintf("dimension %q: %s", p.name, note.text))
		}
	}
}

// A tally counts things by name, for the first few names.
type tally struct {
	counts map[string]int64
	others int64
}

func (t *tally) add(name string) {
	const mostNames = 12
	switch {
	case t.counts == nil:
		t.counts = map[string]int64{name: 1}
	case t.counts[name] > 0 || len(t.counts) < mostNames:
		t.counts[name]++
	default:
		t.others++
	}
}

// String returns a form like `2 of "a", 1 of "b"`.
func (t *tally) String() string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		list = append(list, fmt.Sprintf("%d of %s", t.counts[name], textio.Quote(name)))
	}
	if t.others > 0 {
		list = append(list, fmt.Sprintf("%d of other names", t.others))
	}
	return strings.Join(list, ", ")
}
