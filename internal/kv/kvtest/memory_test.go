package kvtest_test

import (
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/kvtest"
)

func TestCloneIsIndependent(t *testing.T) {
	m := kvtest.NewMemory()
	must(t, m.Apply(put("k", "1")))
	clone := m.Clone()
	must(t, m.Apply(put("k", "2")))
	must(t, clone.Apply(put("l", "3")))
	if got, want := scan(t, m, "b", "", 9), []string{"k=2"}; !slices.Equal(got, want) {
		t.Errorf("original has %q, want %q", got, want)
	}
	if got, want := scan(t, clone, "b", "", 9), []string{"k=1", "l=3"}; !slices.Equal(got, want) {
		t.Errorf("clone has %q, want %q", got, want)
	}
}

func TestSliceKeptPastItsViewIsSpoiled(t *testing.T) {
	m := kvtest.NewMemory()
	must(t, m.Apply(put("k", "v")))
	var kept []byte
	must(t, m.View(func(r kv.Reader) (err error) {
		kept, err = r.Get("b", []byte("k"))
		return err
	}))
	if stored := get(t, m, "b", "k"); string(kept) != "\x00" || string(stored) != "v" {
		t.Errorf("kept %q and stored %q, want a zero and v", kept, stored)
	}
}
