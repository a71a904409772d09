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

// maxNames limits each list in the report whose names come from the source.
const maxNames = 32

// columnStats are the facts about one column that the report needs.
type columnStats struct {
	terrain    bool // false if there are only entities
	version    int
	unfinished string // its status, unless it is finished
	entities   int
	leftOut    []string
	strays     report.Examples // the positions of block entities outside the column

	unreliableLight, moved, misplaced, implicitProperties, shortLength, longLength bool
}

func (f *columnStats) describe(level nbt.Compound, status string, moved bool) {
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
	f.unreliableLight = !lightIsFinal(level, f.version, f.unfinished == "")
}

func (f *columnStats) inSection(s *section) {
	f.implicitProperties = f.implicitProperties || slices.ContainsFunc(s.palette, func(e state) bool { return e.implicitProperties && e.cells > 0 })
}

func (f *columnStats) leaveOutKeys(format string, c nbt.Compound) {
	for _, field := range c {
		f.leaveOut(fmt.Sprintf(format, textio.Quote(field.Name)))
	}
}

func (f *columnStats) leaveOut(title string) {
	if len(f.leftOut) <= maxNames && !slices.Contains(f.leftOut, title) {
		f.leftOut = append(f.leftOut, title)
	}
}

// columnCounts counts columns by name. Names beyond the first maxNames are "others".
type columnCounts map[string]int64

func (t *columnCounts) add(title string) {
	if *t == nil {
		*t = columnCounts{}
	}
	if (*t)[title] == 0 && len(*t) >= maxNames {
		title = "others"
	}
	(*t)[title]++
}

func (t columnCounts) String() string {
	var items []string
	for _, title := range slices.Sorted(maps.Keys(t)) {
		items = append(items, fmt.Sprintf("%s in %d", title, t[title]))
	}
	return strings.Join(items, ", ")
}

// stats is the sum of the columnStats of all columns.
type stats struct {
	columns, entities               int64
	oldest, newest                  int // data versions
	statuses, omitted               columnCounts
	unfinished                      int64
	unreliableLight, moved          int64
	implicitProperties, shortLength int64
	misplaced, longLength           int64
	entitiesWithoutTerrain          int64
	strays                          report.Examples
}

func (c *stats) add(f columnStats) {
	c.entities += int64(f.entities)
	for _, title := range f.leftOut {
		c.omitted.add(title)
	}
	c.strays.Merge(f.strays)
	if f.misplaced {
		c.misplaced++
	}
	if !f.terrain {
		c.entitiesWithoutTerrain += int64(f.entities)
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
		&c.unreliableLight: f.unreliableLight, &c.moved: f.moved, &c.implicitProperties: f.implicitProperties,
		&c.shortLength: f.shortLength, &c.longLength: f.longLength,
	} {
		if found {
			*counter++
		}
	}
}

// notes returns the report's notes on the columns of a dimension.
func (c *stats) notes() []string {
	notes := []string{fmt.Sprintf("%s of 16×16 blocks%s, and %s",
		report.Count(c.columns, "column"), c.versions(), report.Count(c.entities, "entity"))}
	for _, n := range []struct {
		count int64
		text  string
	}{
		{c.unfinished, "not fully generated, and imported as far as they were: " + c.statuses.String()},
		{c.unreliableLight, "with unreliable light, which the game would recompute; it is kept as it was"},
		{c.moved, "placed by the name of their file, as the game does, though their data gives another region"},
		{c.misplaced, "placed by their slot in the file, as the game does, though their data gives another position or none"},
		{c.implicitProperties, "with blocks in their default state, which the file does not spell out; those are named without properties"},
		{c.shortLength, "longer than their file says, but whole"},
		{c.longLength, "shorter than their file says, but whole"},
	} {
		if n.count > 0 {
			notes = append(notes, report.Count(n.count, "column")+" "+n.text)
		}
	}
	if c.entitiesWithoutTerrain > 0 {
		notes = append(notes, report.Count(c.entitiesWithoutTerrain, "entity")+" kept for columns that have no terrain")
	}
	if n := c.strays.Len(); n > 0 {
		notes = append(notes, fmt.Sprintf("not imported: %s listed in the wrong column, at %v", report.Count(n, "block entity"), c.strays))
	}
	if c.columns > 0 {
		all := columnCounts{"save times": c.columns}
		maps.Copy(all, c.omitted)
		notes = append(notes, "not imported from the columns: "+all.String())
	}
	return notes
}

func (c *stats) versions() string {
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

// listNames joins names for a message, and shortens a long list.
func listNames(names []string) string {
	return report.List(names[:min(len(names), maxNames)], int64(len(names)))
}
