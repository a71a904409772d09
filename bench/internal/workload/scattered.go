package workload

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

const (
	medianBatch metric = "median batch"
	batchCount  metric = "batches"
)

func (s *Suite) scattered() ([]report.Row, error) {
	e := s.Effort
	sc := newScript(s.World, e.sustainedBatches, scatteredBatch, (*terrain.Places).Scattered)
	entrants := each(s.durableKinds(), func(k contestant.Kind, f figures) error { return s.cachedTrial(k, s.sustain(sc, f)) })
	r, err := s.longRace(append(entrants, s.appendFloor(sc))...)
	return slices.Concat(inBothModes(report.Row{
		Name: "scattered", Title: "Durable batch of 1000 scattered edits, sustained", Headline: true,
		Series: r[cost], Rivals: peerNames(), Target: report.Faster(7),
		Method: "Mean time of a batch, `Close` included, with the world cached and edits uniform over its cells. " + s.describeSustained(r),
	}, report.Faster(10)), inBothModes(report.Row{
		Name: "scattered/median", Title: "The median batch of those",
		Series: r[medianBatch], Rivals: []string{appendFloor}, Target: report.AtMost(8),
		Method: "Median time of a batch in the same runs. The floor appends 14 bytes an edit to a file and calls fdatasync.",
	}, report.AtMost(8))), err
}

// sustain plays a script for a long run, and closes the store. voxeldb also goes on
// through some checkpoints, so that it pays for the work that it defers.
func (s *Suite) sustain(sc script, f figures) use {
	e := s.Effort
	return func(st contestant.Store) ([]terrain.Edit, error) {
		w, ours := st.(contestant.World)
		checkpointed := func() bool { return !ours || w.Progress().Checkpoints >= e.checkpoints }
		p, err := sc.play(st.Apply, func(p *playback) bool { return after(e.long)(p) && checkpointed() })
		if err == nil && !checkpointed() {
			err = fmt.Errorf("%d batches passed through only %d checkpoints", len(p.seconds), w.Progress().Checkpoints)
		}
		if err := errors.Join(err, st.Close()); err != nil {
			return nil, err
		}
		f[cost], f[medianBatch], f[batchCount] = p.perBatch(), median(p.seconds), float64(len(p.seconds))
		return p.edits, nil
	}
}

func (s *Suite) describeSustained(r results) string {
	return fmt.Sprintf("All play the same edits for %v. Each version of voxeldb goes on until it has finished %d checkpoints "+
		"before `Close`. So the peers play fewer edits, which leaves their terrain easier to compress. Batches played: %s.",
		s.Effort.long, s.Effort.checkpoints, r.list(batchCount, report.Count))
}

func (s *Suite) appendFloor(sc script) entrant {
	return entrant{appendFloor, func(f figures) error {
		return s.inScratch(func(dir string) error {
			log, err := contestant.CreateAppendLog(filepath.Join(dir, "log"))
			if err != nil {
				return err
			}
			p, err := sc.play(log.Apply, after(s.Effort.brief))
			if err == nil {
				f[cost], f[medianBatch] = p.perBatch(), median(p.seconds)
			}
			return errors.Join(err, log.Finish(p.edits))
		})
	}}
}
