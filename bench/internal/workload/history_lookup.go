package workload

import (
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/store"
)

// A quiz is lookups of one kind, and their answers.
type quiz struct {
	name    metric
	lookups []terrain.Lookup
	answers [][]terrain.Change
}

func newQuiz(name metric, log *terrain.Log, lookups []terrain.Lookup) quiz {
	return quiz{name, lookups, log.Answers(lookups)}
}

func (q quiz) firstPass() metric { return q.name + ", first pass" }
func (q quiz) found() metric     { return q.name + ", found" }

// take records the mean time of a lookup: in a first pass, and in the median of some more.
func (q quiz) take(h contestant.History, passes int, f figures) error {
	var samples []float64
	found := make([][]terrain.Change, len(q.lookups))
	for i, answer := range q.answers {
		found[i] = make([]terrain.Change, 0, len(answer))
		f[q.found()] += float64(len(answer)) / float64(len(found))
	}
	for range 1 + passes {
		seconds, err := measure(func() (err error) {
			for i := 0; i < len(found) && err == nil; i++ {
				found[i], err = h.Find(found[i][:0], q.lookups[i])
			}
			return err
		})
		if err != nil {
			return err
		}
		for i := range found {
			if err := terrain.CheckChanges(found[i], q.answers[i]); err != nil {
				return fmt.Errorf("lookup %+v: %w", q.lookups[i], err)
			}
		}
		samples = append(samples, seconds/float64(len(found)))
	}
	f[q.firstPass()], f[q.name] = samples[0], median(samples[1:])
	return nil
}

// takeAll opens a history, and takes quizzes on it.
func (s *Suite) takeAll(name string, open func() (contestant.History, error), f figures, quizzes ...quiz) error {
	return profiled(name, func() error {
		h, err := open()
		if err != nil {
			return err
		}
		for _, q := range quizzes {
			err = errors.Join(err, q.take(h, s.Effort.repeats, f))
		}
		return errors.Join(err, h.Close())
	})
}

func ourHistory(dir string, now int64) func() (contestant.History, error) {
	return func() (contestant.History, error) {
		return adapter.OpenServer(dir, store.Options{ReadOnly: true}, adapter.Cadence{}, now)
	}
}

// onReference returns an entrant that takes quizzes on voxeldb's history of the reference workload.
func (s *Suite) onReference(name string, c adapter.Cadence, quizzes ...quiz) entrant {
	return entrant{name, func(f figures) error {
		dir, err := s.playedReference(defaultMode, c)
		if err != nil {
			return err
		}
		return s.takeAll(name, ourHistory(dir, s.referenceLog().End), f, quizzes...)
	}}
}

// onBlockLog is onReference for SQLite.
func (s *Suite) onBlockLog(quizzes ...quiz) entrant {
	k := contestant.SQLite
	return entrant{k.Name, func(f figures) error {
		dir, err := s.compactedReference(k.Name)
		if err != nil {
			return err
		}
		return s.takeAll(k.Name, func() (contestant.History, error) { return contestant.OpenBlockLog(dir, s.referenceLog().Actors) }, f, quizzes...)
	}}
}

func (s *Suite) historyNear() ([]report.Row, error) {
	const radius = 10
	log, rival := s.referenceLog(), contestant.SQLite.Name
	q := newQuiz("near", log, log.Around(s.Effort.lookups, radius))
	r, err := s.race(s.onReference(defaultMode, liveCadence, q), s.onBlockLog(q))
	return []report.Row{{
		Name: "history/near", Title: fmt.Sprintf("Edits within %d blocks of a point", radius),
		Series: slices.Concat(r[q.name], r.as("first pass", q.firstPass(), defaultMode), r.as(rival+", first pass", q.firstPass(), rival)),
		Rivals: []string{rival}, Target: report.Faster(5),
		Method: fmt.Sprintf("Mean time to list the edits in a %d³ box from the newest, on the files of `history/size`, SQLite's after `VACUUM`. "+
			"Each of %d boxes is around a random edit. The first pass follows `Open`, and the figure is from later ones. Edits found: %s.",
			2*radius+1, len(q.lookups), r.list(q.found(), report.Count)),
	}}, err
}

func (s *Suite) historyOfMoreDays() ([]report.Row, error) {
	return s.largerHistory("history/days", "10× the days", "The same players go on around the same homes, so each chunk has more edits.",
		terrain.Server{Span: largeCopies * s.Effort.historySpan, Communities: 1})
}

func (s *Suite) historyOfMorePlayers() ([]report.Row, error) {
	return s.largerHistory("history/players", "10× the players", "Nine more sets of players are online in the same days, each in an area of its own.",
		terrain.Server{Span: s.Effort.historySpan, Communities: largeCopies})
}

func (s *Suite) largerHistory(name, title, about string, server terrain.Server) ([]report.Row, error) {
	const (
		smaller        = "the reference workload"
		cell    metric = "cell"
		actor   metric = "actor"
	)
	cells := s.referenceLog().Around(s.Effort.lookups, 0)
	quizzes := func(log *terrain.Log) []quiz {
		return []quiz{newQuiz(cell, log, cells), newQuiz(actor, log, log.LastHour())}
	}
	var r results
	small := quizzes(s.referenceLog())
	err := s.inScratch(func(dir string) (err error) {
		entrants := []entrant{s.onBlockLog(small...)}
		if s.runs(defaultMode) {
			log := server.Play(s.World)
			err = profiled(setup, func() error {
				if err := s.create(voxelDB, dir, log.World); err != nil {
					return err
				}
				return s.playLog(dir, log, defaultMode, quickCadence)
			})
			large, open := quizzes(log), ourHistory(dir, log.End)
			entrants = append(entrants, s.onReference(smaller, quickCadence, small...),
				entrant{defaultMode, func(f figures) error { return s.takeAll(defaultMode, open, f, large...) }})
		}
		if err == nil {
			r, err = s.race(entrants...)
		}
		return err
	})
	row := func(q quiz, what, method string) report.Row {
		peer := contestant.SQLite.Name
		return report.Row{
			Name: name + "-" + string(q.name), Title: what + ", at " + title,
			Series: slices.Concat(r.as(defaultMode, q.name, defaultMode), r.as(smaller, q.name, smaller), r.as(peer+" on that", q.name, peer)),
			Rivals: []string{smaller}, Target: report.AtMost(1.5),
			Method: fmt.Sprintf("%s Edits found: %s.", method, r.list(q.found(), report.Count)),
		}
	}
	return []report.Row{
		row(small[0], "One cell's edits", fmt.Sprintf("%s In both histories %s. Timed as `history/near`, on the cells of %d random edits of the smaller.",
			about, describeCadence(quickCadence), len(cells))),
		row(small[1], "One actor's last hour", "On the same files, for each of the original players who was active in that hour. It includes `CursorAt`."),
	}, err
}
