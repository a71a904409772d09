package anvil

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/voxel"
)

// The things that a tally counts.
const (
	chunksRead = iota
	blocksWritten
	blockEntitiesWritten
	entitiesWritten
	columnsWritten
	columnsRelit
	columnsInDoubt
	columnsFinished
	columnsCreated
	columnsCut
	externalFiles
	tallyKinds
)

// A tally is what has been written of a stack or a dimension.
type tally struct {
	counts [tallyKinds]int64
	ids    map[voxel.BlockID]bool
	spawn  *voxel.Pos // on the highest block of the column that is nearest to the origin
}

func (t *tally) use(id voxel.BlockID) {
	if t.ids == nil {
		t.ids = map[voxel.BlockID]bool{}
	}
	t.ids[id] = true
}

func (t *tally) offerSpawn(p *voxel.Pos) {
	distance := func(p *voxel.Pos) float64 { return math.Hypot(float64(p.X), float64(p.Z)) }
	if p != nil && (t.spawn == nil || distance(p) < distance(t.spawn)) {
		t.spawn = p
	}
}

func (t *tally) merge(more *tally) {
	for i, n := range more.counts {
		t.counts[i] += n
	}
	for id := range more.ids {
		t.use(id)
	}
	t.offerSpawn(more.spawn)
}

// columnNotes say what became of the columns that a tally counts.
var columnNotes = []struct {
	kind int
	text string
}{
	{columnsRelit, "marked for the game to relight"},
	{columnsInDoubt, "from an earlier release's import may have changed in ways that the world does not record"},
	{columnsFinished, "not fully generated but edited, and marked as finished, so that generation does not overwrite them"},
	{columnsCreated, "not imported, and written as finished: the game generates no terrain around their blocks"},
	{columnsCut, "cut by the box, with air outside it"},
}

func (x *exporter) reportColumns() {
	var sum tally
	for _, d := range x.dimensions {
		sum.merge(&d.tally)
		x.report.Notef("%s: %s of 16×16 blocks in %sregion, and %s", d.title,
			report.Count(d.tally.counts[columnsWritten], "column"), d.folder, report.Count(d.tally.counts[entitiesWritten], "entity"))
	}
	r := x.report
	r.Chunks, r.Blocks, r.Components = sum.counts[chunksRead], sum.counts[blocksWritten], sum.counts[blockEntitiesWritten]
	r.BlockTypes = int64(len(sum.ids))
	for _, note := range columnNotes {
		if n := sum.counts[note.kind]; n > 0 {
			r.Notef("%s %s", report.Count(n, "column"), note.text)
		}
	}
	if n := sum.counts[externalFiles]; n > 0 {
		r.Notef("%s for what is too large for a region file", report.Count(n, ".mcc file"))
	}
}

// leftBehind counts what a save has no place for, by its kind.
type leftBehind map[string]*leftKind

type leftKind struct {
	count    int64
	examples []string // the first few that differ
}

// add counts n things of a kind. The example may be "".
func (l *leftBehind) add(kind, example string, n int64) {
	const maxExamples = 5
	if n == 0 && example == "" {
		return
	}
	if *l == nil {
		*l = leftBehind{}
	}
	if (*l)[kind] == nil {
		(*l)[kind] = new(leftKind)
	}
	k := (*l)[kind]
	if k.count += n; example != "" && len(k.examples) < maxExamples && !slices.Contains(k.examples, example) {
		k.examples = append(k.examples, example)
	}
}

func (l *leftBehind) merge(more leftBehind) {
	for kind, k := range more {
		l.add(kind, "", k.count)
		for _, example := range k.examples {
			l.add(kind, example, 0)
		}
	}
}

// report lists one entry for each kind.
func (l leftBehind) report(r *report.Builder, world string) {
	for _, kind := range slices.Sorted(maps.Keys(l)) {
		cause := fmt.Sprintf("%s: %d", kind, l[kind].count)
		if l[kind].examples != nil {
			cause += ", such as " + listNames(l[kind].examples)
		}
		r.Skip(world, cause)
	}
}
