package memkv_test

import (
	"errors"
	"testing"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/kvtest"
	"github.com/voxeldb/voxeldb/internal/kv/memkv"
)

func TestConformance(t *testing.T) {
	kvtest.Run(t, func(*testing.T) kvtest.Subject {
		s := memkv.NewStrict()
		return kvtest.Subject{Store: s, Reopen: func() kv.Store {
			s = s.Clone()
			return s
		}}
	})
}

var key = []byte("k")

func set(s kv.Store, value string) error {
	return s.Apply(kv.Batch{{Bucket: "b", Key: key, Value: []byte(value)}})
}

// get returns the value as it was during the View, and the slice that held it.
func get(t *testing.T, s kv.Store) (value string, slice []byte) {
	t.Helper()
	if err := s.View(func(r kv.Reader) (err error) {
		slice, err = r.Get("b", key)
		value = string(slice)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return value, slice
}

func TestCloneIsIndependent(t *testing.T) {
	original := memkv.NewStrict()
	err := set(original, "old")
	unchanged, changed := original.Clone(), original.Clone()
	if err := errors.Join(err, set(original, "original"), set(changed, "clone")); err != nil {
		t.Fatal(err)
	}
	for want, s := range map[string]kv.Store{"original": original, "old": unchanged, "clone": changed} {
		if got, _ := get(t, s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSliceKeptPastItsViewIsZeroed(t *testing.T) {
	s := memkv.NewStrict()
	if err := set(s, "v"); err != nil {
		t.Fatal(err)
	}
	_, kept := get(t, s)
	if stored, _ := get(t, s); string(kept) != "\x00" || stored != "v" {
		t.Errorf("kept %q and stored %q, want a zero and v", kept, stored)
	}
}
