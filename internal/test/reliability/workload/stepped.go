package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/repair"
)

// A Stepped is a workload whose world also makes commits of its own, so that its Ranges
// count steps: a [Journey] or a [Chronicle].
type Stepped interface {
	Options(Mode) *store.Options
	Step(*store.World) error
	Check(w *store.World, allowed Range) (steps uint64, err error)
	CheckFile(path string, allowed Range) (Found, error)
	CheckResumes(path string, steps uint64) error
}

// checkVerified is checkFile for a world that must also pass Verify.
func checkVerified(path string, allowed Range, check func(*store.World, Range) (uint64, error)) (Found, error) {
	report, err := repair.Verify(context.Background(), path, nil)
	if err != nil {
		return Found{}, err
	}
	if report.DamageTotal > 0 {
		return Found{}, fmt.Errorf("verify finds %v", report.Damage)
	}
	return checkFile(path, allowed, check)
}

// resume checks that the world at path, after some steps, can take more.
func resume(s Stepped, path string, steps, more uint64) error {
	w, err := store.Open(path, s.Options([]Mode{Synced, WAL}[steps%2]))
	if err != nil {
		return err
	}
	for range more {
		err = cmp.Or(err, s.Step(w))
	}
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	return storetest.Err(s.CheckFile(path, Exactly(steps+more)))
}
