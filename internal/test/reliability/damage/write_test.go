package damage

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
	"github.com/voxeldb/voxeldb/voxel"
)

func (tr trial) save(name string, data []byte) string {
	path := filepath.Join(tr.dir, name)
	storetest.Check(tr, os.WriteFile(path, data, 0o666))
	return path
}

// A write is an Update, and the place that must be readable once it succeeds.
type write struct {
	place repair.Place
	fn    func(*store.Tx) error
}

// writes returns a few writes, about half of them to damaged places.
func (tr trial) writes(before answers) (writes []write) {
	targets := slices.DeleteFunc(slices.Clone(tr.places), func(p repair.Place) bool { return p.Kind != repair.Chunk && p.Kind != repair.Record })
	damaged := slices.DeleteFunc(slices.Clone(targets), func(p repair.Place) bool { return before[p].err == nil })
	for i := range 6 {
		p := pick(tr.Rand, targets)
		if i%2 == 0 && len(damaged) > 0 {
			p = pick(tr.Rand, damaged)
		}
		// No component is on this block, so replacing a chunk drops the same ones whether or not it is damaged.
		n, at, text, fresh := tr.IntN(3), somewhereIn(tr.Rand, p.Chunk), noise(tr.Rand, 2000), voxel.Block(voxel.BlockID(100+i))
		writes = append(writes, write{p, func(tx *store.Tx) error {
			tx, err := tx.In(p.Dimension)
			switch {
			case err != nil:
				return err
			case p.Kind == repair.Record && n == 0:
				return tx.DeleteRecord(p.Key)
			case p.Kind == repair.Record:
				return tx.SetRecord(p.Key, text)
			case n == 0:
				return tx.DeleteChunk(p.Chunk)
			case n == 1:
				return tx.SetChunk(p.Chunk, chunk.New(fresh))
			}
			return tx.Poke(at, fresh)
		}})
	}
	return writes
}

// write checks that writing to a damaged world spreads no damage and loses no
// commit. An intact copy gets the same successful writes, and gives the expected
// answers.
func (tr trial) write(before answers, report *repair.Report) {
	w, control := storetest.Open(tr, tr.path, tr.options), storetest.Open(tr, tr.save("control.db", tr.intact), nil)
	refused := func(err error) bool {
		if err != nil {
			if tr.wantCorrupt(err); onlyHistory(report) {
				tr.Fatalf("Verify found only %v, but writing gives: %v", report.Damage, err)
			}
		}
		return err != nil
	}
	written := map[repair.Place]bool{}
	for _, wr := range tr.writes(before) {
		if refused(w.Update(wr.fn)) {
			tr.tally["writes: refused"]++
			continue
		}
		tr.tally["writes: acknowledged"]++
		storetest.Check(tr, control.Update(wr.fn))
		written[wr.place] = true
	}
	refused(w.Close())
	now := *tr.world
	now.byCommit = append(slices.Clone(tr.byCommit), observe(tr.T, control, tr.places))
	storetest.Check(tr, control.Close())

	after, refusal := tr.read(now.latest())
	storetest.Check(tr, refusal)
	tr.readDamagedPast()
	for _, p := range tr.places {
		// Taking away the top of a column can leave its height in a damaged chunk.
		uncovered := p.Kind == repair.Heights && explains(report.Damage, p)
		if err := after[p].err; err != nil && (written[p] || before[p].err == nil && !uncovered) {
			tr.Fatalf("after writing (to it: %t): %v", written[p], errors.Unwrap(err))
		}
	}
	// By now, edits to what is damaged have been set aside, and history may have missed some.
	if (tr.crashed || tr.kept != nil) && report.DamageTotal > 0 {
		tr.salvage(&now, "salvaged-again.db", false)
	}
}
