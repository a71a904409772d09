package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Journey is the workload for dimensions. In each round it creates one, renames it, moves
// a diamond from a chest at home to a chest there and back, and drops it. Each round's
// dimension takes the number of the last, with another shape and other terrain.
//
// A purge makes commits of its own, so a journey's Ranges count steps, not commits.
// The number of steps that have been taken follows from what the world holds.
type Journey struct{ recorded bool }

// NewJourney returns a journey. For nine seeds in ten, its first step turns history on.
func NewJourney(seed uint64) Journey { return Journey{recorded: seed%10 != 0} }

// AnyStep allows a journey to be anywhere.
var AnyStep = Range{Newest: math.MaxUint64}

// The stages of a round. Each is named for the step that is next.
const (
	toCreate = iota
	toRename
	toLeave
	toReturn
	toDrop
	stages
)

const newEnd, end = "new end", "end"

var (
	chestBlock = voxel.Block(9)
	chestAt    = voxel.At(1, 1, 1) // at home and away
)

func endShape(round uint64) schema.Shape {
	return []schema.Shape{{SizeX: 256, MinY: 0, MaxY: 128}, {MinY: -32, MaxY: 64}}[round%2]
}

// islands returns the chunks of terrain in a round, besides that of the chest.
func islands(round uint64) []chunk.Pos {
	return [][]chunk.Pos{{{X: 1, Y: 3}, {X: 7, Z: -1}}, {{X: -9, Y: -1}, {X: 1}}}[round%2]
}

// Options returns those of a mode.
func (Journey) Options(m Mode) *store.Options { return m.Options() }

// Step takes the next step.
func (j Journey) Step(w *store.World) error {
	steps, err := j.Check(w, AnyStep)
	if err == nil && j.recorded && steps == 0 {
		err = w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) })
	} else if err == nil && steps%3 == 0 {
		err = storetest.Maintain(w)
	}
	if err != nil {
		return err
	}
	switch round := steps / stages; steps % stages {
	case toCreate:
		return storetest.Err(w.Dimension(newEnd, &store.DimensionOptions{Shape: endShape(round)}))
	case toRename:
		return w.RenameDimension(newEnd, end)
	case toDrop:
		return w.DropDimension(end)
	}
	return w.Update(func(home *store.Tx) error { return travel(home, steps) })
}

func travel(home *store.Tx, steps uint64) error {
	away, err := home.In(end)
	if err != nil {
		return err
	}
	from, to := away, home
	if steps%stages == toLeave {
		from, to = home, away
		for _, p := range islands(steps / stages) {
			err = errors.Join(err, away.SetChunk(p, storetest.Rough(steps/stages)), away.SetChunkComponent(p, "biome", "void"))
		}
	}
	return errors.Join(err, from.Poke(chestAt, voxel.Empty), to.Poke(chestAt, chestBlock), to.SetComponent(chestAt, "items", "diamond"),
		home.SetRecord("steps", steps+1))
}

// stepsTaken adds, to the steps up to the last Update, those that changed the dimensions.
func stepsTaken(tx *store.Tx) (steps uint64, err error) {
	names, err := tx.Dimensions()
	if err = cmp.Or(err, storetest.Err(tx.Record("steps", &steps))); err != nil {
		return 0, err
	}
	create := (steps + 1) / stages * stages
	switch {
	case steps%stages == toReturn && slices.Equal(names, []string{"", end}):
		return steps, nil
	case steps%stages == toReturn:
	case slices.Equal(names, []string{""}):
		return create, nil
	case slices.Equal(names, []string{"", newEnd}):
		return create + toRename, nil
	case slices.Equal(names, []string{"", end}):
		away, err := tx.In(end)
		if err == nil && away.Shape() == endShape(create/stages) {
			steps = create + toLeave
		}
		return steps, err
	}
	return 0, fmt.Errorf("after step %d the dimensions are %q", steps, names)
}

// Check reads all of w, and returns how many steps have been taken. It fails unless that
// is in allowed, and w holds exactly what they wrote.
func (j Journey) Check(w *store.World, allowed Range) (steps uint64, err error) {
	err = w.View(func(home *store.Tx) error {
		if steps, err = stepsTaken(home); err != nil {
			return err
		}
		if steps < allowed.Oldest || steps > allowed.Newest {
			return fmt.Errorf("the world is at step %d, not %d to %d", steps, allowed.Oldest, allowed.Newest)
		}
		stage := steps % stages
		err := checkChest(home, stage != toReturn && steps > toLeave)
		// The diamond's first move starts from nowhere.
		movesAway := max(stage, toLeave) - toLeave
		if err == nil && steps > 0 {
			err = j.checkMoves(home, max(steps/stages*2+movesAway, 1)-1)
		}
		if err != nil || stage == toCreate {
			return err
		}
		away, err := home.In(map[bool]string{true: newEnd, false: end}[stage == toRename])
		if err != nil {
			return err
		}
		return cmp.Or(checkChest(away, stage == toReturn), checkIslands(away, steps/stages, stage > toLeave), j.checkMoves(away, movesAway))
	})
	if err != nil {
		err = fmt.Errorf("at step %d: %w", steps, err)
	}
	return steps, err
}

// checkMoves checks how often, by the history, a chest has been placed or broken. So it finds
// any edit of a dropped dimension that had the same number.
func (j Journey) checkMoves(tx *store.Tx, want uint64) error {
	if !j.recorded {
		return nil
	}
	var moves uint64
	for e, err := range history.Edits(tx, history.Filter{Box: new(voxel.Span(chestAt, chestAt))}) {
		if err != nil {
			return err
		}
		if e.Before != e.After {
			moves++
		}
	}
	if moves != want {
		return fmt.Errorf("the history has %d moves of a chest, not %d", moves, want)
	}
	return nil
}

func checkChest(tx *store.Tx, want bool) error {
	var items string
	cell, err := tx.Peek(chestAt)
	top, surfaceErr := tx.Surface(chestAt.X, chestAt.Z)
	err = cmp.Or(err, surfaceErr, storetest.Err(tx.Component(chestAt, "items", &items)))
	if err == nil && (want != (cell == chestBlock) || want != (items == "diamond") || want != (top != heightmap.Surface{})) {
		err = fmt.Errorf("a chest is %v with %q under surface %v; it should be there: %t", cell, items, top, want)
	}
	return err
}

// checkIslands also looks where the last round had its islands.
func checkIslands(tx *store.Tx, round uint64, built bool) error {
	if tx.Shape() != endShape(round) {
		return fmt.Errorf("the shape is (%v)", tx.Shape())
	}
	want := map[chunk.Pos]bool{chunk.Of(chestAt): built}
	for _, p := range islands(round) {
		want[p] = built
	}
	for p, err := range tx.Chunks(tx.Shape().Bounds()) {
		if err != nil || !want[p] {
			return cmp.Or(err, fmt.Errorf("stray chunk %v", p))
		}
	}
	for c, err := range tx.ChunkComponents(tx.Shape().Bounds()) {
		if err != nil || !want[c.Pos] {
			return cmp.Or(err, fmt.Errorf("stray component of chunk %v", c.Pos))
		}
	}
	for _, p := range slices.Concat(islands(round), islands(round+1)) {
		wantTop := heightmap.Surface{}
		for _, island := range islands(round) {
			if built && island.X == p.X && island.Z == p.Z {
				corner := island.Origin().Add(voxel.At(0, chunk.Size-1, 0))
				wantTop = heightmap.Surface{Y: corner.Y, ID: storetest.Rough(round).At(chunk.IndexOf(corner)).ID()}
			}
		}
		has, err := tx.HasChunk(p)
		top, surfaceErr := tx.Surface(p.Origin().X, p.Origin().Z)
		if err = cmp.Or(err, surfaceErr); err != nil || has != want[p] || top != wantTop {
			return cmp.Or(err, fmt.Errorf("chunk %v is stored: %t, under surface %v, want %v", p, has, top, wantTop))
		}
	}
	return nil
}

// CheckFile is [Journey.Check] for a world that is not open, which must also pass
// Verify. The result's Commit is the number of steps.
func (j Journey) CheckFile(path string, allowed Range) (Found, error) {
	return checkVerified(path, allowed, j.Check)
}

// CheckResumes checks that the world at path, after some steps, can go on for a round.
func (j Journey) CheckResumes(path string, steps uint64) error {
	return resume(j, path, steps, stages)
}
