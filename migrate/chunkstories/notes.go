package chunkstories

import (
	"fmt"
	"strings"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/internal/skips"
)

// A report is a migrate.Report under way.
type report struct{ migrate.Report }

func newReport() report {
	return report{migrate.Report{Format: format, Notes: []string{}, Skipped: []migrate.Skip{}}}
}

func (r *report) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// noteList adds a note that ends in the things that it is true of, if any.
func (r *report) noteList(fact string, of examples) {
	if of.count > 0 {
		r.notef("%s: %s", fact, of)
	}
}

func (r *report) skip(place, cause string) {
	skips.Add(&r.Report, migrate.Skip{Place: place, Cause: cause})
}

// examples counts things, and keeps the first few.
type examples struct {
	first []string
	count int64
}

func (e *examples) add(thing string) {
	const kept = 5
	if e.count++; len(e.first) < kept {
		e.first = append(e.first, thing)
	}
}

func (e examples) String() string {
	list := strings.Join(e.first, ", ")
	if more := e.count - int64(len(e.first)); more > 0 {
		return fmt.Sprintf("%s and %d more", list, more)
	}
	return list
}

// counted returns a form like "1 chunk" or "3 entities".
func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		noun = stem + "ie"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
