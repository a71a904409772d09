package damage

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

var (
	files = flag.Int("damage.files", 0, "how many files to damage; 0 is a brief run")
	seed  = flag.Uint64("damage.seed", 1, "which worlds and which damage")
	first = flag.Int("damage.first", 0, "the number of the first file, to repeat a failure")
)

const (
	filesPerWorld = 500 // how many damaged files are made before new worlds are built
	maxFailures   = 5
)

func TestDamageIsNeverSilent(t *testing.T) {
	count := *files
	if count == 0 {
		if count = 120; testing.Short() {
			count = 8
		}
	}
	var worlds []*world
	tally := map[string]int{}
	for n := *first; n < *first+count && tally["failures"] < maxFailures; n++ {
		if worlds == nil || n%filesPerWorld == 0 {
			r := rand.New(rand.NewPCG(^*seed, uint64(n/filesPerWorld)))
			worlds = nil
			for i, mode := range modes() {
				// Half of the worlds have history, and which they are changes each time.
				odd := (i+n/filesPerWorld)%2 == 1
				worlds = slices.Concat(worlds, makeWorlds(t, r, true, false, odd, mode), makeWorlds(t, r, true, true, !odd, mode),
					makeWorlds(t, r, false, r.IntN(2) == 0, odd, mode))
			}
		}
		runTrial(t, n, worlds, tally)
	}
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%6d  %s", tally[name], name)
	}
}

// modes returns the modes to test. SyncInterval changes nothing in the file.
func modes() []workload.Mode {
	return slices.DeleteFunc(slices.Clone(workload.Modes), func(m workload.Mode) bool { return m.Options().SyncInterval > 0 })
}

// A trial is one damaged file.
type trial struct {
	*testing.T
	*damager
	dir, path string
	tally     map[string]int
}

func runTrial(t *testing.T, n int, worlds []*world, tally map[string]int) {
	t.Run(fmt.Sprint(n), func(t *testing.T) {
		r := rand.New(rand.NewPCG(*seed, uint64(n)))
		tr := trial{T: t, dir: t.TempDir(), tally: tally}
		tr.path = filepath.Join(tr.dir, "world.db")
		tr.damager = damage(t, r, pick(r, worlds), tr.path)
		defer func() {
			if t.Failed() {
				tally["failures"]++
				// bbolt lays the same world out differently each time, so a seed may not hit the same bytes again.
				_ = os.WriteFile(filepath.Join(t.ArtifactDir(), "damaged.db"), tr.file, 0o666)
				t.Logf("%s world with %v; repeat with -damage.seed %d -damage.first %d -damage.files 1", tr.name, tr.harms, *seed, n)
			}
		}()
		tally["files"]++
		for _, d := range tr.harms {
			tally["harm: "+d.kind]++
			tally["target: "+d.target]++
		}
		tr.run()
	})
}

func (tr trial) run() {
	before, refusal := tr.read(tr.latest())
	report := tr.verify(before, refusal)
	if refusal == nil && tr.readDamagedPast() && report.DamageTotal == 0 {
		tr.Fatal("Verify found nothing, but the past cannot be read")
	}
	if refusal != nil && onlyHistory(report) {
		tr.Fatalf("only the history is damaged, but Open says: %v", refusal)
	}
	losses := tr.salvage(tr.world, "salvaged.db", len(tr.harms) == 1)
	if report.DamageTotal == 0 && len(losses) > 0 {
		tr.Fatalf("Verify found nothing, but Salvage lists %v", losses)
	}
	if refusal != nil {
		tr.tally["open: refused"]++
		tr.wantCorrupt(storetest.Err(store.Open(tr.path, nil)))
	}
	if !bytes.Equal(storetest.ReadFile(tr, tr.path), tr.file) {
		tr.Fatal("the damaged file was written to")
	}
	if refusal == nil {
		tr.write(before, report)
	}
}

// wantCorrupt checks an error that a user gets for damage.
func (tr trial) wantCorrupt(err error) {
	tr.Helper()
	// A file that has lost its start may not be recognizable as a database.
	if errors.Is(err, store.ErrNotWorld) && tr.unrecognizable() {
		return
	}
	storetest.WantErr(tr, err, store.ErrCorrupt)
	if text := err.Error(); strings.Count(text, "voxeldb verify") != 1 || !strings.HasSuffix(text, "is damaged") {
		tr.Fatalf("%q does not end with one piece of advice", text)
	}
}

func (tr trial) unrecognizable() bool {
	const magicEnd = headerSize + 4
	return len(tr.file) < magicEnd || len(tr.harms) > 1 && !bytes.Equal(tr.file[:magicEnd], tr.data[:magicEnd])
}

// read checks that every read gives the right answer or ErrCorrupt.
func (tr trial) read(want answers) (got answers, refusal error) {
	w, err := store.Open(tr.path, &store.Options{ReadOnly: true})
	if err != nil {
		tr.wantCorrupt(err)
		return nil, err
	}
	defer func() { storetest.Check(tr, w.Close()) }()
	got = observe(tr.T, w, tr.places)
	for _, p := range tr.places {
		switch a := got[p]; {
		case a.err == nil && a.hash != want[p].hash:
			tr.Fatalf("%v was misread in silence (as absent: %t)", p, a.hash == 0)
		case a.err != nil && p.Kind != repair.StoredIDs && p.Kind != repair.Migration: // their errors bypass Tx, which adds the advice
			tr.wantCorrupt(a.err)
		}
	}
	tr.tally["reads"] += len(got)
	return got, nil
}

func covered(findings []repair.Finding, p repair.Place) bool {
	return slices.ContainsFunc(findings, func(f repair.Finding) bool { return f.Covers(p) })
}

// verify checks that Verify names whatever could not be read.
func (tr trial) verify(got answers, refusal error) *repair.Report {
	report, err := repair.Verify(tr.Context(), tr.path, &repair.VerifyOptions{Limit: -1})
	if errors.Is(err, store.ErrNotWorld) && errors.Is(refusal, store.ErrNotWorld) {
		return &repair.Report{DamageTotal: 1}
	}
	storetest.Check(tr, err)
	if refusal != nil && report.DamageTotal == 0 {
		tr.Fatalf("Verify found nothing, but Open says: %v", refusal)
	}
	failed := 0
	for _, p := range tr.places {
		if err := got[p].err; err != nil {
			if failed++; !explains(report.Damage, p) {
				tr.Fatalf("Verify missed %v: %v; it found %v", p, err, report.Damage)
			}
		}
	}
	tr.tally["reads: ErrCorrupt"] += failed
	switch {
	case refusal != nil:
	case failed > 0:
		tr.tally["open: some reads fail"]++
	case report.DamageTotal > 0:
		tr.tally["open: all reads right, and Verify finds damage"]++
	default:
		tr.tally["open: all reads right, and Verify finds none"]++
	}
	return report
}

// explains reports whether findings name p, or something that reading it needs.
func explains(findings []repair.Finding, p repair.Place) bool {
	return slices.ContainsFunc(findings, func(f repair.Finding) bool {
		switch {
		case p.Dimension != "" && f.Covers(dimensionTable):
			return true
		case p == chunkList:
			return f.Problem == repair.Unindexed
		case p == recordList:
			return f.Problem == repair.Unindexed || f.Kind == repair.Record
		case p.Kind == repair.Heights && f.Kind == repair.Chunk:
			return f.Problem == repair.Unindexed || f.Dimension == p.Dimension && f.Chunk.X == p.Chunk.X && f.Chunk.Z == p.Chunk.Z
		}
		return f.Covers(p) || p.Kind == repair.Heights && f.Kind == repair.BlockTable
	})
}

func TestIntactWorldsPassAndAreSalvagedWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	var worlds []*world
	for _, mode := range modes() {
		worlds = slices.Concat(worlds, makeWorlds(t, r, !testing.Short(), false, false, mode), makeWorlds(t, r, false, true, false, mode),
			makeWorlds(t, r, false, true, true, mode))
	}
	for _, w := range worlds {
		tr := trial{T: t, damager: &damager{Rand: r, world: w, intact: w.data, file: w.data}, dir: t.TempDir(), tally: map[string]int{}}
		tr.path = tr.save("world.db", w.data)
		if report := tr.verify(tr.read(w.latest())); report.DamageTotal > 0 || int(report.Commit) != len(w.byCommit)-1 {
			t.Errorf("%s: Verify reports %+v", w.name, report)
		}
		if tr.readDamagedPast() {
			t.Errorf("%s: its past cannot be read", w.name)
		}
		if losses := tr.salvage(w, "salvaged.db", true); len(losses) > 0 {
			t.Errorf("%s: Salvage lists %v", w.name, losses)
		}
	}
}
