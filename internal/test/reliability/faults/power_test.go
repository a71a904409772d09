//go:build linux && (amd64 || arm64)

package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/voxeldb/voxeldb/internal/test/reliability/intercept"
	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

var images = flag.Int("images", 0, "how many images of a power cut to check")

// A tally counts the images that were checked.
type tally struct{ images, missing, replayed, midCheckpoint, resumed int }

func (c tally) String() string {
	return fmt.Sprintf("%d images: %d from before the world existed, %d with a journal, %d with half a checkpoint; %d were written to again",
		c.images, c.missing, c.replayed, c.midCheckpoint, c.resumed)
}

// A checker knows what a workload's world must hold.
type checker interface {
	CheckFile(path string, allowed workload.Range) (workload.Found, error)
	CheckResumes(path string, at uint64) error
}

// cutPower checks an image from after each of the given events, which are sorted.
func (c *tally) cutPower(t *testing.T, r *rand.Rand, oracle checker, log []event, cuts []int) {
	t.Helper()
	path, d, applied := filepath.Join(workload.Dir(t), "image.db"), newDisk(), 0
	var image []byte
	for _, cut := range cuts {
		for ; applied <= cut; applied++ {
			d.apply(log[applied])
		}
		var exists bool
		image, exists = d.cut(r, image)
		c.images++
		var err error
		switch {
		case exists:
			storetest.Check(t, os.WriteFile(path, image, 0o600))
			err = c.check(oracle, path, d.promise.commits)
		case d.promise.exists:
			err = errors.New("the world is gone")
		default:
			c.missing++
		}
		if err != nil {
			t.Fatalf("power cut after event %d of %d (%T): %v", cut, len(log), log[cut], err)
		}
	}
}

func (c *tally) check(oracle checker, path string, allowed workload.Range) error {
	found, err := oracle.CheckFile(path, allowed)
	if found.Replayed {
		c.replayed++
	}
	if found.MidCheckpoint {
		c.midCheckpoint++
	}
	if err != nil || c.images%4 != 0 {
		return err
	}
	c.resumed++
	return oracle.CheckResumes(path, found.Commit)
}

// someCuts picks n events from start on. Half of them are the last before a sync,
// when the most data is unsynced.
func someCuts(r *rand.Rand, log []event, start, n int) (cuts []int) {
	for i := range n {
		cut := start + r.IntN(len(log)-start)
		for i%2 == 0 && cut+1 < len(log) && !isSync(log[cut+1]) {
			cut++
		}
		cuts = append(cuts, cut)
	}
	slices.Sort(cuts)
	return cuts
}

func isSync(e event) bool {
	switch e.(type) {
	case synced, syncedDirectory:
		return true
	}
	return false
}

func TestAPowerCutLeavesOneCommitAndLosesNoneThatWasAcknowledged(t *testing.T) {
	intercepted(t, func() {
		const imagesPerWorld = 50
		var count tally
		for i := range max(len(workload.Modes), (workload.Count(*images, 400)+imagesPerWorld-1)/imagesPerWorld) {
			seed, mode := *seed+uint64(i), workload.NthMode(i)
			passed := t.Run(fmt.Sprint(mode, "-", seed), func(t *testing.T) {
				r, oracle := rand.New(rand.NewPCG(seed, 0)), workload.NewOracle(seed)
				c := newClient(t, oracle, mode)
				c.runScript(r, randomScript(r, workload.Count(0, 10+r.IntN(30))))
				log := c.finish()
				count.cutPower(t, r, oracle, log, someCuts(r, log, 0, workload.Count(0, imagesPerWorld)))
			})
			if !passed {
				return
			}
		}
		t.Log(count)
	})
}

// cutAtEachSync checks images from just before each sync from start on, and from the end.
func cutAtEachSync(t *testing.T, oracle *workload.Oracle, log []event, start, imagesEach int) {
	t.Helper()
	var cuts []int
	for i := start; i < len(log); i++ {
		if i+1 == len(log) || isSync(log[i+1]) {
			cuts = append(cuts, slices.Repeat([]int{i}, imagesEach)...)
		}
	}
	new(tally).cutPower(t, rand.New(rand.NewPCG(*seed, 0)), oracle, log, cuts)
}

func TestAPowerCutDuringCreationLeavesNoWorldOrAnEmptyOne(t *testing.T) {
	intercepted(t, func() {
		c := newClient(t, workload.NewOracle(*seed), workload.Synced)
		storetest.Check(t, c.runStep(closeWorld))
		cutAtEachSync(t, c.oracle, c.finish(), 0, workload.Count(0, 12))
	})
}

// syncAfter returns a trigger for the first sync after a call that matches.
func syncAfter(match func(intercept.Call) bool) func(intercept.Call) bool {
	matched := false
	return func(c intercept.Call) bool {
		matched = matched || match(c)
		return matched && c.Kind == intercept.Sync
	}
}

func writesMetaPage(c intercept.Call) bool {
	const metaPagesEnd = 2 * 4096
	return c.Kind == intercept.Write && c.Offset < metaPagesEnd
}

// The next process finds the commit in the kernel's cache, shows it, and reuses
// the pages of the commit before, which is the last one on disk.
func TestACommitWhoseLastSyncNeverHappenedIsSavedBeforeItIsBuiltOn(t *testing.T) {
	intercepted(t, func() {
		for _, how := range []failure{fatally, once} {
			for name, last := range map[string]step{"commit": commit, "checkpoint": checkpoint} {
				t.Run(fmt.Sprint(name, " fails ", how), func(t *testing.T) {
					c := newClient(t, workload.NewOracle(*seed), workload.Synced)
					c.options.CacheBytes = 0 // so that no checkpoint starts by itself
					storetest.Check(t, errors.Join(c.runStep(commit), c.runStep(commit)))
					c.recorder.inject(fault{how: how, errno: unix.EIO, trigger: syncAfter(writesMetaPage)})
					storetest.WantErr(t, c.runStep(last), unix.EIO)
					storetest.Check(t, c.abandon())
					start := c.recorder.inject(fault{})
					storetest.Check(t, c.runStep(closeWorld))
					cutAtEachSync(t, c.oracle, c.finish(), start, workload.Count(0, 6))
				})
			}
		}
	})
}

func TestACommitWhoseLastSyncNeverHappenedIsNotCalledDurableUntilItIsSaved(t *testing.T) {
	intercepted(t, func() {
		c := newClient(t, workload.NewOracle(*seed), workload.Synced)
		c.options.CacheBytes = 0 // so that no checkpoint starts by itself
		storetest.Check(t, c.runStep(commit))
		c.recorder.inject(fault{how: fatally, errno: unix.EIO, trigger: syncAfter(writesMetaPage)})
		storetest.WantErr(t, c.runStep(commit), unix.EIO)
		storetest.Check(t, c.abandon())
		c.recorder.inject(fault{how: persistently, errno: unix.EIO, trigger: nthCall(1)})
		storetest.Check(t, c.open())
		for range 3 { // the checkpoint that Open starts may have a failure of its own to report
			storetest.WantErr(t, c.sync(), unix.EIO)
		}
		storetest.WantErr(t, c.close(), unix.EIO)
		log := c.finish()
		cutAtEachSync(t, c.oracle, log, len(log)-1, 8)
	})
}

func TestAFileWhoseNameWasNeverSyncedKeepsItsCommits(t *testing.T) {
	intercepted(t, func() {
		for name, before := range map[string][]step{"created": nil, "replaced": {commit, closeWorld}} {
			t.Run(name, func(t *testing.T) {
				c := newClient(t, workload.NewOracle(*seed), workload.Synced)
				c.runScript(nil, before)
				c.recorder.inject(fault{how: fatally, errno: unix.EIO, trigger: syncAfter(func(c intercept.Call) bool {
					return c.Kind == intercept.Name
				})})
				storetest.WantErr(t, c.runStep(compact), unix.EIO)
				c.recorder.inject(fault{})
				c.runScript(nil, []step{commit, closeWorld})
				log := c.finish()
				cutAtEachSync(t, c.oracle, log, len(log)-1, 8)
			})
		}
	})
}
