package workload

import (
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	idleMedian  metric = "idle median"
	commitCount metric = "commits"
)

func (s *Suite) latency() ([]report.Row, error) {
	n := s.Effort.checkpointChunks
	w := s.tiled(max(largeCopies, n/len(s.World.Positions)+1))
	part := w.Part(w.Positions[:n])
	// With this much room, it is the journal that starts the checkpoint.
	o := contestant.Options{Shape: w.Shape, CacheBytes: max(256<<20, 16*chunk.Volume*int64(n))}
	r, err := s.longRace(each(s.kinds(voxelDBWithWAL), func(k contestant.Kind, f figures) error {
		return s.trial(k, w, o, cached(part, func(st contestant.Store) ([]terrain.Edit, error) {
			b := builder{world: st.(contestant.World), places: terrain.NewPlaces(part), editor: terrain.NewEditor(part)}
			err := b.acrossCheckpoint(n, 100*s.Effort.repeats, f)
			return b.edits, err
		}))
	})...)
	rows := inBothModes(report.Row{
		Name: "latency", Title: fmt.Sprintf("p99 of a 64-edit commit while %d chunks checkpoint", n), Headline: true,
		Series: r[cost], Rivals: []string{Release}, Target: report.AtMost(0.5),
		Method: fmt.Sprintf("Commits as in `nearby`, back to back. After some on an idle world, edits to each of %d cached chunks "+
			"fill the journal until a checkpoint starts. The p99 is of the commits from then until it ends: %s.", n, r.list(commitCount, report.Count)),
	}, report.AtMost(0.5))
	return r.addToModes(rows, idleMedian), err
}

// A builder makes up its edits as it goes, and remembers them.
type builder struct {
	world  contestant.World
	places *terrain.Places
	editor *terrain.Editor
	edits  []terrain.Edit
}

// commit returns the seconds that the commit alone takes.
func (b *builder) commit(positions []voxel.Pos) (float64, error) {
	edits := b.editor.Edit(positions)
	b.edits = append(b.edits, edits...)
	return timed(func() error { return b.world.Apply(edits) })
}

func (b *builder) acrossCheckpoint(chunks, idleCommits int, f figures) (err error) {
	idle := make([]float64, idleCommits)
	for i := range idle {
		if idle[i], err = b.commit(b.places.Cube(nearbyBatch)); err != nil {
			return err
		}
	}

	const fillBatch = 5000
	for b.world.Progress().JournalBytes <= journalCap/2 {
		if b.world.Progress().Checkpoints > 0 {
			return errors.New("a checkpoint came before the journal was half full; is journalCap right?")
		}
		var positions []voxel.Pos
		for len(positions) < fillBatch {
			positions = append(positions, b.places.Apart(chunks)...)
		}
		if _, err := b.commit(positions); err != nil {
			return err
		}
	}

	var busy []float64
	for start := time.Now(); len(busy) == 0 || b.world.Progress().Checkpoints == 0; {
		if time.Since(start) > 50*time.Second { // any later, and the journal's age may have started it
			return errors.New("no checkpoint followed a half-full journal; is journalCap right?")
		}
		seconds, err := b.commit(b.places.Cube(nearbyBatch))
		if err != nil {
			return err
		}
		busy = append(busy, seconds)
	}
	f[cost], f[idleMedian], f[commitCount] = report.Quantile(busy, 0.99), median(idle), float64(len(busy))
	return nil
}
