package anvil

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
)

// maxTitles bounds each list of what a source may name without end.
const maxTitles = 32

// findings are what the report says about one column.
type findings struct {
	terrain    bool // false if there are only entities
	version    int
	unfinished string // its status, unless it is finished
	entities   int
	leftOut    []string

	poorLight, moved, bare, understated bool
}

func (f *findings) describe(level nbt.Compound, status string, moved bool) {
	f.terrain, f.moved = true, moved
	f.version, _ = integer(level.Get("DataVersion"))
	switch status = strings.TrimPrefix(status, "minecraft:"); status {
	case "full", "fullchunk", "postprocessed":
	case "":
		if flag, found := integer(level.Get("TerrainPopulated")); found && flag == 0 {
			f.unfinished = "undecorated"
		}
	default:
		f.unfinished = textio.Quote(status)
	}
	f.poorLight = !lightIsFinal(level, f.version, f.unfinished == "")
}

func (f *findings) inSection(s *section, unknown nbt.Compound) {
	f.bare = f.bare || slices.ContainsFunc(s.palette, func(e state) bool { return e.bare && e.cells > 0 })
	f.leaveOutKeys("section key %s", unknown)
}

func (f *findings) leaveOutKeys(format string, c nbt.Compound) {
	for _, field := range c {
		f.leaveOut(fmt.Sprintf(format, textio.Quote(field.Name)))
	}
}

func (f *findings) leaveOut(title string) {
	if len(f.leftOut) <= maxTitles && !slices.Contains(f.leftOut, title) {
		f.leftOut = append(f.leftOut, title)
	}
}

// A tally counts columns under a bounded number of titles.
type tally map[string]int64

func (t *tally) add(title string) {
	if *t == nil {
		*t = tally{}
	}
	if (*t)[title] == 0 && len(*t) >= maxTitles {
		title = "others"
	}
	(*t)[title]++
}

func (t tally) String() string {
	var items []string
	for _, title := range slices.Sorted(maps.Keys(t)) {
		items = append(items, fmt.Sprintf("%s in %d", title, t[title]))
	}
	return strings.Join(items, ", ")
}

// A census sums the findings of all columns.
type census struct {
	columns, entities  int64
	oldest, newest     int // data versions
	statuses, omitted  tally
	unfinished         int64
	poorLight, moved   int64
	bare, understated  int64
	entitiesOnNoGround int64
}

func (c *census) add(f findings) {
	c.entities += int64(f.entities)
	for _, title := range f.leftOut {
		c.omitted.add(title)
	}
	if !f.terrain {
		c.entitiesOnNoGround += int64(f.entities)
		return
	}
	if c.columns++; c.columns == 1 {
		c.oldest, c.newest = f.version, f.version
	}
	c.oldest, c.newest = min(c.oldest, f.version), max(c.newest, f.version)
	if f.unfinished != "" {
		c.unfinished++
		c.statuses.add(f.unfinished)
	}
	for counter, found := range map[*int64]bool{
		&c.poorLight: f.poorLight, &c.moved: f.moved, &c.bare: f.bare, &c.understated: f.understated,
	} {
		if found {
			*counter++
		}
	}
}

// notes returns the report's notes on the columns of a dimension.
func (c *census) notes(dimension string) []string {
	notes := []string{fmt.Sprintf("%s: %s of 16×16 blocks%s, and %s", dimension,
		report.Count(c.columns, "column"), c.versions(), report.Count(c.entities, "entity"))}
	for _, n := range []struct {
		count int64
		text  string
	}{
		{c.unfinished, "not fully generated, and imported as far as they were: " + c.statuses.String()},
		{c.poorLight, "with unreliable light, which the game would recompute; it is kept as it was"},
		{c.moved, "placed by the name of their file, as the game does, though their data gives another region"},
		{c.bare, "with blocks in their default state, which the file does not spell out; those are named without properties"},
		{c.understated, "longer than their file says, but whole"},
	} {
		if n.count > 0 {
			notes = append(notes, report.Count(n.count, "column")+" "+n.text)
		}
	}
	if c.entitiesOnNoGround > 0 {
		notes = append(notes, report.Count(c.entitiesOnNoGround, "entity")+" kept for columns that have no terrain")
	}
	if c.columns > 0 {
		all := tally{"save times": c.columns}
		maps.Copy(all, c.omitted)
		notes = append(notes, "not imported from the columns: "+all.String())
	}
	return notes
}

func (c *census) versions() string {
	switch {
	case c.columns == 0:
		return ""
	case c.newest == 0:
		return " from before 1.9"
	case c.oldest == c.newest:
		return fmt.Sprintf(" in data version %d", c.newest)
	}
	return fmt.Sprintf(" in data versions %d to %d", c.oldest, c.newest)
}

// listed joins names for a message, cut short if they are many.
func listed(names []string) string {
	return report.List(names[:min(len(names), maxTitles)], int64(len(names)))
}
