package workload

import (
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	toggleMaxBytes   = 128 << 10
	togglesPerSecond = 20
)

func (s *Suite) historyToggle() ([]report.Row, error) {
	const (
		allowance        = "the allowance"
		halfWay   metric = "half-way"
		kept      metric = "kept"
	)
	t := toggler{world: s.World.Part(s.World.Positions[:1])}
	r, err := s.raceFor(1, []entrant{{defaultMode, func(f figures) error {
		return s.inCopy(voxelDB, t.world, func(dir string) error {
			before, err := usedBytes(dir)
			for _, m := range []metric{halfWay, usedSize} {
				if err == nil {
					err = profiled(defaultMode, func() error { return t.toggle(dir, s.Effort.toggles/2) })
				}
				if err == nil {
					f[m], err = usedBytes(dir)
					f[m] -= before
				}
			}
			f[cost], f[kept] = float64(t.largestFile)-before, float64(t.kept)
			return err
		})
	}}})
	return []report.Row{{
		Name: "history/toggle", Title: "File growth from toggling one cell",
		Series: append(r[cost], once(allowance, toggleMaxBytes+journalCap)), Unit: report.Bytes, Rivals: []string{allowance}, Target: report.AtMost(1),
		Method: fmt.Sprintf("The most that the file grows during %d commits that toggle one cell, %d in a simulated second, once; %s. "+
			"The allowance is a `MaxBytes` of %d KiB plus the journal's cap of %d MiB.",
			s.Effort.toggles, togglesPerSecond, describeCadence(liveCadence), toggleMaxBytes>>10, journalCap>>20),
	}, {
		Name: "history/toggle-level", Title: "Growth of the pages in use, in that run",
		Series: append(r[usedSize], r.as(string(halfWay), halfWay, defaultMode)...), Unit: report.Bytes, Rivals: []string{string(halfWay)}, Target: report.AtMost(1.1),
		Method: fmt.Sprintf("The journal's cap would hide a history that never expired. So this compares the closed file without its free "+
			"pages, at the end and half-way. Edits still kept at the end: %s.", r.list(kept, report.Count)),
	}}, err
}

// A toggler switches one cell between two blocks.
type toggler struct {
	world       *terrain.World
	done, kept  int
	largestFile int64
}

// change returns the nth toggle.
func (t *toggler) change(n int) terrain.Change {
	p := t.world.Positions[0].Origin()
	original := t.world.At(p).ID()
	blocks := [2]voxel.BlockID{original, original ^ 1}
	return terrain.Change{Actor: "clock", Second: terrain.LogStart + int64(n/togglesPerSecond), Pos: p, Before: blocks[n%2], After: blocks[1-n%2]}
}

// toggle opens the world, makes n more commits, and checks the history that is kept.
func (t *toggler) toggle(dir string, n int) error {
	server, err := adapter.OpenServer(dir, store.Options{SyncInterval: time.Second}, liveCadence, t.change(t.done).Second)
	if err != nil {
		return err
	}
	err = server.Enable(&history.Options{MaxBytes: toggleMaxBytes})
	for end := t.done + n; t.done < end && err == nil; t.done++ {
		c := t.change(t.done)
		err = server.Commit(c.Second, c.Actor, []terrain.Edit{{Pos: c.Pos, Cell: voxel.Block(c.After)}})
		if t.done%1000 == 0 {
			t.largestFile = max(t.largestFile, server.Stats().FileBytes)
		}
	}
	if err == nil {
		err = t.check(server)
	}
	if err := errors.Join(err, server.Close()); err != nil {
		return err
	}
	size, err := sizeOf(dir, "*")
	t.largestFile = max(t.largestFile, int64(size))
	return err
}

// check returns an error unless the history is the newest toggles.
func (t *toggler) check(server *adapter.Server) error {
	got, err := server.Find(nil, terrain.Lookup{Box: t.world.Positions[0].Box()})
	if err != nil {
		return err
	}
	if t.kept = len(got); t.kept == 0 {
		return errors.New("the history has none of the toggles")
	}
	for i, c := range got {
		if want := t.change(t.done - 1 - i); c != want {
			return fmt.Errorf("found the toggle %+v in place of %+v", c, want)
		}
	}
	return nil
}
