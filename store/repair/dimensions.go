package repair

import (
	"fmt"
	"math"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A layout is what is known of a world's dimensions. It gives findings their places.
type layout struct{ item.Layout }

// nameOf returns the name of a dimension, and makes one up if it is not known.
func (l layout) nameOf(d item.Dimension) string {
	if e, found := l.Numbered(d); found && !e.Dropped {
		return e.Name
	}
	for name := fmt.Sprint("unnamed-", d); ; name += "+" {
		if _, taken := l.Named(name); !taken {
			return name
		}
	}
}

func (l layout) dropped(d item.Dimension) bool {
	e, _ := l.Numbered(d)
	return e.Dropped
}

// existing returns the dimensions that are listed and not dropped.
func (l layout) existing() []item.Dimension {
	numbers := []item.Dimension{item.Main}
	for e := range l.Table.All() {
		if !e.Dropped {
			numbers = append(numbers, e.Number)
		}
	}
	return numbers
}

func (l layout) placeOf(k item.Key) Place {
	p := Place{Kind: kinds[k.Kind()].name, Dimension: l.nameOf(k.Dimension())}
	if k.Kind().Spatial() {
		p.Chunk = k.Pos()
	} else if !kinds[k.Kind()].single {
		p.Key = k.Name()
	}
	return p
}

func (l layout) about(k item.Key, problem Problem, format string, args ...any) Finding {
	f := Finding{Problem: problem, Place: l.placeOf(k), Detail: fmt.Sprintf(format, args...)}
	if k.Kind().Historic() {
		f.Detail = l.historyPart(k) + ": " + f.Detail
	}
	return f
}

// unindexed returns a finding for each of some dimensions that a gap reaches into. It
// returns none for a kind that the world's format, if that is known, does not have.
func (l layout) unindexed(g index.Gap, format disk.Version, in ...item.Dimension) (findings []Finding) {
	kind := g.From.Kind()
	if format != 0 && format.Check(item.Named(kind, "")) != nil {
		return nil
	}
	for _, d := range in {
		whole := index.Whole(kind, nil)
		if kind.Spatial() {
			if whole.From, _ = d.OfKind(kind)(item.Key{}); d < math.MaxUint8 {
				whole.To, _ = (d + 1).OfKind(kind)(item.Key{})
			}
		} else if d != item.Main {
			continue
		}
		if g.To.Compare(whole.From) <= 0 || g.From.Compare(whole.To) >= 0 {
			continue
		}
		f := Finding{Problem: Unindexed, Place: Place{Kind: kinds[kind].name, Dimension: l.nameOf(d)}, Detail: cause(g.Err)}
		if !kinds[kind].single && g.From.Compare(whole.From) > 0 {
			f.From = new(l.placeOf(g.From))
		}
		if !kinds[kind].single && g.To.Compare(whole.To) < 0 {
			f.Before = new(l.placeOf(g.To))
		}
		findings = append(findings, f)
	}
	return findings
}
