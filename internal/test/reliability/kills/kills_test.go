package kills

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the batches and of the kills")
	kills = flag.Int("kills", 0, "how many times to kill the writer of batches")
)

func TestMain(m *testing.M) {
	child.Main(m, map[string]child.Role{"batches": commitBatches, "trader": keepMovingDiamond, "stepper": keepStepping, "holder": editHeldChunk})
}

// A phase is what a child is busy with.
type phase string

const (
	creating      phase = "creation"
	recovering    phase = "recovery"
	committing    phase = "commit"
	checkpointing phase = "checkpoint"
	closing       phase = "close"
)

// A report is what a child says before each phase.
type report struct {
	phase   phase
	allowed workload.Range // the commits that the file may be at, until the next report
}

func parseReport(t *testing.T, line string) (r report) {
	t.Helper()
	storetest.Check(t, storetest.Err(fmt.Sscan(line, &r.phase, &r.allowed.Oldest, &r.allowed.Newest)))
	return r
}

// commitBatches opens, writes and closes a world, over and over. Its arguments
// are the path, the mode, the seed and the commit that the world is at.
func commitBatches(args []string) error {
	path, options := args[0], workload.Mode(args[1]).Options()
	seed, seedErr := strconv.ParseUint(args[2], 10, 64)
	commit, err := strconv.ParseUint(args[3], 10, 64)
	if err := errors.Join(seedErr, err); err != nil {
		return err
	}
	r, allowed := rand.New(rand.NewPCG(seed, commit)), workload.Exactly(commit)
	enter := func(p phase) { fmt.Println(p, allowed.Oldest, allowed.Newest) }
	for {
		if _, err := os.Stat(path); err != nil {
			enter(creating)
		} else {
			enter(recovering)
		}
		w, err := store.Open(path, options)
		if err != nil {
			return err
		}
		for range 2 + r.IntN(6) {
			allowed.Newest++
			enter(committing)
			err := w.Update(workload.Next(seed))
			allowed.Oldest = w.Stats().DurableCommit
			switch {
			case err != nil:
			case r.IntN(5) == 0:
				enter(checkpointing)
				err, allowed.Oldest = bridge.Checkpoint(context.Background(), w), allowed.Newest
			case options.SyncInterval == 0:
				allowed.Oldest = allowed.Newest
			case r.IntN(3) == 0:
				err, allowed.Oldest = w.Sync(), allowed.Newest
			}
			if err != nil {
				return err
			}
		}
		enter(closing)
		if err := w.Close(); err != nil {
			return err
		}
		allowed.Oldest = allowed.Newest
	}
}

// pause waits for between 50 µs and 5 ms, chosen evenly on a logarithmic scale.
func pause(r *rand.Rand) {
	time.Sleep(time.Duration(float64(5*time.Millisecond) / math.Pow(100, r.Float64())))
}

// killDuring kills a child soon after it has entered a phase some number of
// times, and returns its last report.
func killDuring(t *testing.T, r *rand.Rand, p *child.Process, target phase, times int) (last report) {
	t.Helper()
	for times > 0 {
		if last = parseReport(t, p.Line()); last.phase == target {
			times--
		}
	}
	pause(r)
	for _, line := range p.Kill() {
		last = parseReport(t, line)
	}
	return last
}

// killsPerWorld is how often one file is killed, each child recovering from the last.
const killsPerWorld = 8

type tally struct {
	phases                  map[phase]int
	replayed, midCheckpoint int
}

func killOneWorld(t *testing.T, seed uint64, mode workload.Mode, count *tally) {
	r, oracle := rand.New(rand.NewPCG(seed, 0)), workload.NewOracle(seed)
	path := filepath.Join(workload.Dir(t), "world.db")
	var found workload.Found
	for range killsPerWorld {
		target, times := []phase{recovering, committing, committing, checkpointing, closing}[r.IntN(5)], 1
		if _, err := os.Stat(path); err != nil {
			target = []phase{creating, creating, committing}[r.IntN(3)]
		}
		if target == committing {
			times += r.IntN(6)
		}
		p := child.Start(t, "batches", path, string(mode), fmt.Sprint(seed), fmt.Sprint(found.Commit))
		last := killDuring(t, r, p, target, times)
		count.phases[last.phase]++

		var err error
		found, err = oracle.CheckFile(path, last.allowed)
		if err != nil && (last.phase != creating || !errors.Is(err, fs.ErrNotExist)) {
			t.Fatalf("killed during %s: %v", last.phase, err)
		}
		if found.Replayed {
			count.replayed++
		}
		if found.MidCheckpoint {
			count.midCheckpoint++
		}
	}
	storetest.Check(t, oracle.CheckResumes(path, found.Commit))
}

func TestAKilledWorldIsAtOneCommitAndLosesNoneThatWasAcknowledged(t *testing.T) {
	count := tally{phases: map[phase]int{}}
	worlds := max(len(workload.Modes), (workload.Count(*kills, 64)+killsPerWorld-1)/killsPerWorld)
	for i := range worlds {
		seed, mode := *seed+uint64(i), workload.NthMode(i)
		if !t.Run(fmt.Sprint(mode, "-", seed), func(t *testing.T) { killOneWorld(t, seed, mode, &count) }) {
			return
		}
	}
	t.Logf("%d kills, during %v; %d left a journal and %d half a checkpoint",
		worlds*killsPerWorld, count.phases, count.replayed, count.midCheckpoint)
}
