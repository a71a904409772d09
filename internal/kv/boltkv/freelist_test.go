package boltkv

import (
	"bytes"
	"errors"
	"syscall"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// sampleWithoutFreelist returns the sample after a commit that stored no freelist.
func sampleWithoutFreelist(t *testing.T) string {
	t.Helper()
	path := sample(t)
	db, err := bolt.Open(path, 0o666, &bolt.Options{NoFreelistSync: true, NoSync: true})
	must(t, err)
	must(t, errors.Join(db.Update(func(*bolt.Tx) error { return nil }), db.Close()))
	if meta(t, path).HasFreelist() {
		t.Fatal("the file still has a freelist")
	}
	return path
}

func TestOpeningAFileWithoutAFreelistWritesNothing(t *testing.T) {
	path := sampleWithoutFreelist(t)
	defer untouched(t, path)()
	for _, o := range []Options{{}, {ReadOnly: true}} {
		s := open(t, path, o)
		if n := count(t, s); n != sampleKeys {
			t.Errorf("read %d keys, want %d", n, sampleKeys)
		}
		must(t, s.Close())
	}
}

func TestTheFirstCommitThatSucceedsStoresAMissingFreelist(t *testing.T) {
	path := sampleWithoutFreelist(t)
	s := open(t, path, Options{})
	undo := onWrite(s, func([]byte, int64) error { return syscall.ENOSPC })
	wantError(t, s.Apply(puts(sampleKeys, sampleKeys+200)), syscall.ENOSPC, "")
	undo()
	must(t, s.Apply(puts(sampleKeys, sampleKeys+100)))
	must(t, s.Close())
	if !meta(t, path).HasFreelist() {
		t.Error("the file has no freelist")
	}
	s = open(t, path, Options{})
	must(t, s.Apply(nil)) // the structure check finds a page that is leaked or used twice
	if n := count(t, s); n != sampleKeys+100 {
		t.Errorf("read %d keys, want %d", n, sampleKeys+100)
	}
}

func TestADamagedFileWithoutAFreelistOpensOnlyForReading(t *testing.T) {
	path := sampleWithoutFreelist(t)
	patch(t, path, leafOf(t, path, 500), 0, make([]byte, 16))
	defer untouched(t, path)()
	_, err := Open(path, Options{})
	wantError(t, err, errs.ErrCorrupt, "page ")
	s := open(t, path, Options{ReadOnly: true})
	if got, err := get(s, key(900)); !bytes.Equal(got, value(900)) {
		t.Errorf("Get = %q, %v", got, err)
	}
	must(t, s.Close())
}
