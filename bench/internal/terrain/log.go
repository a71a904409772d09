package terrain

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Log is who changed what on a server, and the model that histories are checked against.
type Log struct {
	World  *World // the chunks that are edited, as they were at the start
	Actors []string
	Bursts []Burst
	Edits  []Edit
	Before []voxel.Cell // what each edit replaced
	End    int64        // in Unix seconds
	// Grief is what a griefer does next. It has no World or End.
	Grief *Log
}

// A Burst is the edits that one actor makes in one commit.
type Burst struct {
	Actor    int
	Second   int64
	From, To int // in Edits
}

// A Change is an edit as a history reports it.
type Change struct {
	Actor         string
	Second        int64
	Pos           voxel.Pos
	Before, After voxel.BlockID
}

// A Lookup asks for an actor's changes after a second or, with no actor, for all those in a box.
type Lookup struct {
	Actor string
	After int64
	Box   voxel.Box
}

// Changes yields every change, from the newest.
func (l *Log) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for _, b := range slices.Backward(l.Bursts) {
			for i := b.To - 1; i >= b.From; i-- {
				if !yield(Change{l.Actors[b.Actor], b.Second, l.Edits[i].Pos, l.Before[i].ID(), l.Edits[i].Cell.ID()}) {
					return
				}
			}
		}
	}
}

// Around returns n lookups of the cells within a radius of a random edit, along each axis.
func (l *Log) Around(n, radius int) []Lookup {
	rng, reach := rand.New(rand.NewPCG(10, 11)), voxel.At(radius, radius, radius)
	lookups := make([]Lookup, n)
	for i := range lookups {
		p := l.Edits[rng.IntN(len(l.Edits))].Pos
		lookups[i].Box = voxel.Span(p.Sub(reach), p.Add(reach))
	}
	return lookups
}

// LastHour returns a lookup of the last hour for each player of the first community who was active in it.
func (l *Log) LastHour() (lookups []Lookup) {
	after := l.End - 60*60
	for _, b := range slices.Backward(l.Bursts) {
		if b.Second <= after {
			break
		}
		if q := (Lookup{Actor: l.Actors[b.Actor], After: after}); b.Actor < communityPlayers && !slices.Contains(lookups, q) {
			lookups = append(lookups, q)
		}
	}
	return lookups
}

// Answers returns the changes that each lookup must find.
func (l *Log) Answers(lookups []Lookup) [][]Change {
	byChunk, byActor := map[chunk.Pos][]int{}, map[string][]int{}
	for i, q := range lookups {
		if q.Actor != "" {
			byActor[q.Actor] = append(byActor[q.Actor], i)
			continue
		}
		for p := range q.Box.All() {
			if in := byChunk[chunk.Of(p)]; len(in) == 0 || in[len(in)-1] != i {
				byChunk[chunk.Of(p)] = append(in, i)
			}
		}
	}
	answers := make([][]Change, len(lookups))
	for c := range l.Changes() {
		for _, i := range byChunk[chunk.Of(c.Pos)] {
			if c.Pos.In(lookups[i].Box) {
				answers[i] = append(answers[i], c)
			}
		}
		for _, i := range byActor[c.Actor] {
			if c.Second > lookups[i].After {
				answers[i] = append(answers[i], c)
			}
		}
	}
	return answers
}

// CheckChanges returns an error unless got has the wanted changes, from the newest. Those
// of one second may be in any order. It sorts both.
func CheckChanges(got, want []Change) error {
	newestFirst := func(a, b Change) int { return cmp.Compare(b.Second, a.Second) }
	if !slices.IsSortedFunc(got, newestFirst) {
		return errors.New("the changes are not listed from the newest")
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d changes were found, and there are %d", len(got), len(want))
	}
	order := func(a, b Change) int {
		if a.Second != b.Second {
			return newestFirst(a, b)
		}
		return cmp.Or(a.Pos.X-b.Pos.X, a.Pos.Y-b.Pos.Y, a.Pos.Z-b.Pos.Z, cmp.Compare(a.Before, b.Before), cmp.Compare(a.After, b.After), cmp.Compare(a.Actor, b.Actor))
	}
	slices.SortFunc(got, order)
	slices.SortFunc(want, order)
	for i := range got {
		if got[i] != want[i] {
			return fmt.Errorf("found the change %+v in place of %+v", got[i], want[i])
		}
	}
	return nil
}

// MostEdited returns the chunk with the most edits, and their number.
func (l *Log) MostEdited() (chunk.Pos, int) {
	count := map[chunk.Pos]int{}
	for _, e := range l.Edits {
		count[chunk.Of(e.Pos)]++
	}
	p := slices.MaxFunc(l.World.Positions, func(a, b chunk.Pos) int { return count[a] - count[b] })
	return p, count[p]
}

// Undone returns the edits that revert l. A cell whose block ends as it began keeps its light.
func (l *Log) Undone() (edits []Edit) {
	first, last := map[voxel.Pos]voxel.Cell{}, map[voxel.Pos]voxel.Cell{}
	for i, e := range l.Edits {
		if _, found := first[e.Pos]; !found {
			first[e.Pos] = l.Before[i]
		}
		last[e.Pos] = e.Cell
	}
	for p, c := range first {
		if c.ID() != last[p].ID() || c.Meta() != last[p].Meta() {
			edits = append(edits, Edit{p, c})
		}
	}
	return edits
}
