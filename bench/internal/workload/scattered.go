package workload

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

const (
	appendFloor = "append floor"

	medianBatch metric = "median batch"
	batchCount  metric = "batches"
)

func (s *Suite) scattered() ([]report.Row, error) {
	e := s.Effort
	sc := newScript(s.World, e.sustainedBatches, scatteredBatch, (*terrain.Places).Scattered)
	entrants := s.everyKind(func(k contestant.Kind, f figures) error {
		return s.cachedTrial(k, func(st contestant.Store) ([]terrain.Edit, error) {
			done := after(e.long)
			w, ours := st.(contestant.World)
			if ours {
				done = func(p *playback) bool { return after(e.long)(p) && w.Stats().Checkpoints >= e.checkpoints }
			}
			p, err := sc.play(st.Apply, done)
			if err == nil && ours && w.Stats().Checkpoints < e.checkpoints {
				err = fmt.Errorf("%d batches passed through only %d checkpoints", len(p.seconds), w.Stats().Checkpoints)
			}
			if err := errors.Join(err, st.Close()); err != nil {
				return nil, err
			}
			f[cost], f[medianBatch], f[batchCount] = p.perBatch(), median(p.seconds), float64(len(p.seconds))
			return p.edits, nil
		})
	})
	r, err := s.race(append(entrants, s.appendFloor(sc))...)
	if err != nil {
		return nil, err
	}
	return []report.Row{{
		Name: "scattered", Title: "Durable batch of 1000 scattered edits, sustained", Headline: true,
		Series: r[cost], Rivals: PeerNames(), Target: report.Faster(10),
		Method: fmt.Sprintf("Mean time of a batch, `Close` included, with the world cached and edits uniform over its cells. "+
			"voxeldb goes on until it has finished %d checkpoints before `Close` (%.0f batches). The peers play the start of the same "+
			"edits for %v, so their terrain stays more compressible.", e.checkpoints, r[batchCount][0].Median(), e.long),
	}, {
		Name: "scattered/median", Title: "The median batch of those",
		Series: r[medianBatch], Rivals: []string{appendFloor}, Target: report.AtMost(8),
		Method: "Median time of a batch in the same runs. The floor appends 14 bytes an edit to a file and calls fdatasync.",
	}}, nil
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
