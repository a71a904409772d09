package kills

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

// stepped returns the workload with a name.
func stepped(name string, seed uint64) workload.Stepped {
	if name == "chronicle" {
		return workload.NewChronicle(seed)
	}
	return workload.NewJourney(seed)
}

// keepStepping takes the steps of a workload for ever. Its arguments are the path, the mode,
// the workload's name, the seed and the step that the world is at.
func keepStepping(args []string) error {
	var seed, steps uint64
	if _, err := fmt.Sscan(args[3]+" "+args[4], &seed, &steps); err != nil {
		return err
	}
	work := stepped(args[2], seed)
	options := work.Options(workload.Mode(args[1]))
	w, err := store.Open(args[0], options)
	if err != nil {
		return err
	}
	for durable := steps; err == nil; {
		steps++
		fmt.Println(committing, durable, steps)
		switch err = work.Step(w); {
		case err != nil:
		case steps%7 == 0:
			err, durable = bridge.Checkpoint(context.Background(), w), steps
		case options.SyncInterval == 0:
			durable = steps
		case steps%3 == 0:
			err, durable = w.Sync(), steps
		}
	}
	return err
}

func TestAKilledJourneyHasOneDiamondAndNothingOfADroppedDimension(t *testing.T) {
	killSteps(t, "journey", 8)
}

func TestAKilledChronicleHasTheHistoryOfEveryStepThatItKeeps(t *testing.T) {
	killSteps(t, "chronicle", 3)
}

// killSteps kills a workload in each mode, as often as is usual unless a flag says otherwise.
func killSteps(t *testing.T, name string, usual int) {
	for i, mode := range workload.Modes {
		work := stepped(name, *seed+uint64(i))
		r, path := rand.New(rand.NewPCG(*seed, 0)), filepath.Join(workload.Dir(t), "world.db")
		var found workload.Found
		for range workload.Count(*kills/len(workload.Modes), usual) {
			p := child.Start(t, "stepper", path, string(mode), name, fmt.Sprint(*seed+uint64(i)), fmt.Sprint(found.Commit))
			last := killDuring(t, r, p, committing, 1+r.IntN(8))
			var err error
			if found, err = work.CheckFile(path, last.allowed); err != nil {
				t.Fatalf("%s: %v", mode, err)
			}
		}
		storetest.Check(t, work.CheckResumes(path, found.Commit))
	}
}
