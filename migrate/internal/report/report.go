// Package report builds the [migrate.Report] of an import or an export.
package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/mccolumn"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// keptExamples is the most examples that a note can name.
const keptExamples = 5

// A Builder is a report that is still being filled in.
type Builder struct {
	migrate.Report
	MaxExamples int // how many examples [Builder.NoteList] names, from 1 to 5
}

// New returns an empty report. Its lists are not nil, so they are arrays in JSON.
func New(format string) *Builder {
	return &Builder{migrate.Report{Format: format, Notes: []string{}, Skipped: []migrate.Skip{}}, keptExamples}
}

// Notef adds a note.
func (b *Builder) Notef(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}

// NoteList adds a note like "fact: a, b and 3 more", unless there are no examples.
func (b *Builder) NoteList(fact string, of Examples) {
	if of.count > 0 {
		b.Notef("%s: %s", fact, List(of.first[:min(len(of.first), b.MaxExamples)], of.count))
	}
}

// Skip counts something that was left out, and lists it if the list has room.
func (b *Builder) Skip(place, cause string) {
	b.SkippedTotal++
	if len(b.Skipped) < migrate.MaxSkipped {
		b.Skipped = append(b.Skipped, migrate.Skip{Place: place, Cause: cause})
	}
}

// SkipFirst is [Builder.Skip] for an entry that goes first, even in a full list.
func (b *Builder) SkipFirst(place, cause string) {
	b.SkippedTotal++
	kept := b.Skipped[:min(len(b.Skipped), migrate.MaxSkipped-1)]
	b.Skipped = slices.Insert(kept, 0, migrate.Skip{Place: place, Cause: cause})
}

// SkipOtherDimensions lists the dimensions that an export of w leaves out. Call it in
// the export's View.
func (b *Builder) SkipOtherDimensions(w *store.World, tx *store.Tx) error {
	names, err := tx.Dimensions()
	own := w.DimensionName()
	var others Examples
	for _, name := range names {
		if name != own {
			others.Add(textio.Quote(name))
		}
	}
	if others.count > 0 {
		b.Skip(bridge.Describe(w), "the other dimensions, which each take an export of their own: "+others.String())
	}
	if own != "" {
		b.Notef("records belong to the whole world, so those that the format holds come with dimension %s too", textio.Quote(own))
	}
	return err
}

// SkipColumnsElsewhere counts the data of Minecraft's columns that an export of a box
// leaves out without meeting it, since the box has none of the chunks that hold it.
func (b *Builder) SkipColumnsElsewhere(w *store.World, tx *store.Tx, box *voxel.Box) error {
	if box == nil {
		return nil
	}
	var count int64
	for _, err := range mccolumn.Elsewhere(tx, *box) {
		if errors.Is(err, store.ErrCorrupt) {
			break // Damage outside the box must not stop its export.
		} else if err != nil {
			return err
		}
		count++
	}
	if count > 0 {
		b.Skip(bridge.Describe(w), fmt.Sprintf("components of Minecraft columns, such as biomes and entities: %d", count))
	}
	return nil
}

// Examples counts things, and keeps the first few. The zero value is empty.
type Examples struct {
	first []string
	count int64
}

// Add counts one thing.
func (e *Examples) Add(thing string) {
	if e.count++; len(e.first) < keptExamples {
		e.first = append(e.first, thing)
	}
}

// Merge adds the things that other counted.
func (e *Examples) Merge(other Examples) {
	e.first = append(e.first, other.first[:min(len(other.first), keptExamples-len(e.first))]...)
	e.count += other.count
}

// Len returns how many things were counted.
func (e Examples) Len() int64 { return e.count }

func (e Examples) String() string { return List(e.first, e.count) }

// List joins the first few of total things, like "a, b and 3 more".
func List(first []string, total int64) string {
	list := strings.Join(first, ", ")
	if more := total - int64(len(first)); more > 0 {
		return fmt.Sprintf("%s and %d more", list, more)
	}
	return list
}

// Count returns a number with its noun, like "1 chunk" or "3 entities".
func Count(n int64, noun string) string { return fmt.Sprintf("%d %s", n, textio.Plural(n, noun)) }
