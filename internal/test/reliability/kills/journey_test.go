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

// keepTravelling takes the steps of a journey for ever. Its arguments are the path and the mode.
func keepTravelling(args []string) error {
	var journey workload.Journey
	options := workload.Mode(args[1]).Options()
	w, err := store.Open(args[0], options)
	if err != nil {
		return err
	}
	steps, err := journey.Check(w, workload.AnyStep)
	for durable := steps; err == nil; {
		steps++
		fmt.Println(committing, durable, steps)
		switch err = journey.Step(w); {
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
	var journey workload.Journey
	for _, mode := range workload.Modes {
		r, path := rand.New(rand.NewPCG(*seed, 0)), filepath.Join(workload.Dir(t), "world.db")
		var found workload.Found
		for range workload.Count(*kills/len(workload.Modes), 8) {
			last := killDuring(t, r, child.Start(t, "traveller", path, string(mode)), committing, 1+r.IntN(8))
			var err error
			if found, err = journey.CheckFile(path, last.allowed); err != nil {
				t.Fatalf("%s: %v", mode, err)
			}
		}
		storetest.Check(t, journey.CheckResumes(path, found.Commit))
	}
}
