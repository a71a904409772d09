package workload

import (
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

const (
	walBytes   metric = "WAL bytes"
	tableBytes metric = "table bytes"
)

func (s *Suite) postgresScattered() (rows []report.Row, _ error) {
	const name = "postgres/scattered"
	server, err := s.describeServer()
	if err != nil {
		return nil, err
	}
	sc := newScript(s.World, s.Effort.sustainedBatches, scatteredBatch, (*terrain.Places).Scattered)
	var r results
	for _, via := range []route{direct, delayed} {
		r, err = s.longRace(each(s.postgresKinds(), func(k contestant.Kind, f figures) error {
			return s.postgresTrial(k, s.World, s.roomy(s.World), via, func(l link, st contestant.Holder) ([]terrain.Edit, error) {
				return cached(s.World, s.sustainOver(l, sc, f))(st)
			})
		})...)
		if err != nil {
			return nil, err
		}
		rows = append(rows, report.Row{
			Name: name + via.suffix, Title: "Durable batch of 1000 scattered edits, sustained" + via.title,
			Series: append(r[cost], r.as("voxeldb's "+string(medianBatch), medianBatch, defaultMode)...), Rivals: luantiAsRival, Target: report.Faster(10),
			Method: "Mean time of a batch, `Close` included, with the world cached and edits uniform over its cells. " + s.describeSustained(r),
		})
	}
	return append(rows, report.Row{
		Name: name + "/trips", Title: "Round trips for each of those batches", Series: r[roundTrips], Unit: report.Count, Target: report.NoTarget,
		Method: "The mean in the runs through the proxy, with checkpoints and `Close`. Closing a connection counts as one.",
	}, report.Row{
		Name: name + "/log", Title: "The server's WAL for each of those batches", Series: r[walBytes], Unit: report.Bytes, Target: report.NoTarget,
		Method: "The mean in the same runs. " + server,
	}, report.Row{
		Name: name + "/size", Title: "The tables after those batches", Series: r[tableBytes], Unit: report.Bytes, Target: report.NoTarget,
		Method: "Their size after the same runs, with indexes, TOAST and the dead rows that autovacuum has not yet freed.",
	}), nil
}

// sustainOver is [Suite.sustain], which also records what the run costs the server.
func (s *Suite) sustainOver(l link, sc script, f figures) use {
	return func(st contestant.Store) (edits []terrain.Edit, err error) {
		var trips float64
		logged, err := s.logged(func() (err error) {
			trips, err = l.count(func() (err error) {
				edits, err = s.sustain(sc, f)(st)
				return err
			})
			return err
		})
		if err != nil {
			return nil, err
		}
		f[roundTrips], f[walBytes] = trips/f[batchCount], logged/f[batchCount]
		f[tableBytes], err = s.schemaBytes(l.url)
		return edits, err
	}
}
