package storetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// KeepHistory is an Update that turns history on, for every record too.
func KeepHistory(tx *store.Tx) error {
	return history.Enable(tx, &history.Options{Records: []string{""}})
}

// Maintain settles and expires the history of a world, and waits for that.
func Maintain(w *store.World) error {
	keeper, err := bridge.KeeperOf(w)
	if err != nil {
		return err
	}
	return keeper.Maintain(bridge.Lifetime(w))
}

// Edits describes the edits that a filter matches, in sorted lines such as
// "ada (1,2,3) 0>9 +items".
func Edits(w *store.World, f history.Filter) (lines []string, _ error) {
	err := w.View(func(tx *store.Tx) error {
		for e, err := range history.Edits(tx, f) {
			if err != nil {
				return err
			}
			line := fmt.Sprintf("%s %v %d>%d", e.Actor, e.Pos, e.Before.ID(), e.After.ID())
			for _, c := range e.Components {
				line += map[bool]string{true: " -", false: " +"}[c.After == nil] + c.Name
			}
			lines = append(lines, line)
		}
		return nil
	})
	slices.Sort(lines)
	return lines, err
}

// WantEdits checks the lines of [Edits].
func WantEdits(t testing.TB, w *store.World, f history.Filter, want ...string) {
	t.Helper()
	got, err := Edits(w, f)
	if Check(t, err); !slices.Equal(got, want) {
		t.Fatalf("the edits are %.60q, want %q", got[:min(len(got), 20)], want)
	}
}

// DigestAt returns the digest of a world as it was at the commit with a number.
func DigestAt(w *store.World, commit uint64) (digest string, _ error) {
	err := w.View(func(now *store.Tx) error {
		at, err := history.CursorOf(now, commit)
		if err != nil {
			return err
		}
		return history.ViewAt(w, at, func(then *store.Tx) (err error) {
			digest, err = then.Digest(bridge.Lifetime(w), nil)
			return err
		})
	})
	return digest, err
}
