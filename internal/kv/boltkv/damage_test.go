package boltkv

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"testing/synctest"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
)

func TestDamagedStructureStopsWritesButNotReads(t *testing.T) {
	for name, damage := range map[string]func(t *testing.T, path string){
		"leaf": func(t *testing.T, path string) { patch(t, path, leafOf(t, path, 500), 0, make([]byte, 16)) },
		"live page on the freelist": func(t *testing.T, path string) {
			patch(t, path, meta(t, path).Freelist, 16, order.AppendUint64(nil, uint64(leafOf(t, path, 500))))
		},
		"cycle": func(t *testing.T, path string) {
			s := open(t, path, Options{ReadOnly: true})
			var root uint64
			must(t, s.guarded.db.View(func(tx *bolt.Tx) error {
				root = uint64(tx.Bucket([]byte("b")).Root())
				return nil
			}))
			patch(t, path, pages.ID(root), 24, order.AppendUint64(nil, root))
			_, err := get(s, key(0))
			wantError(t, err, errs.ErrCorrupt, "cycle")
			must(t, s.Close())
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := sample(t)
			damage(t, path)
			defer untouched(t, path)()
			s := open(t, path, Options{})
			wantError(t, s.Apply(nil), errs.ErrCorrupt, "page ")
			wantError(t, s.Apply(puts(0, 1)), errs.ErrCorrupt, "page ")
			if got, err := get(s, key(900)); !bytes.Equal(got, value(900)) {
				t.Errorf("Get = %q, %v", got, err)
			}
			must(t, s.Close())
		})
	}
}

// A small bucket has no pages of its own for the structure check to miss.
func TestASmallBucketThatHasLostItsFlagIsDamage(t *testing.T) {
	s, path := create(t, noSync)
	must(t, s.Apply(puts(0, 1)))
	must(t, s.Close())
	patch(t, path, meta(t, path).Root, 16, make([]byte, 4))
	wantError(t, open(t, path, Options{}).Apply(puts(0, 1)), errs.ErrCorrupt, "marked as a value")
}

func TestCloseCancelsTheCheckThatApplyWaitsFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := create(t, noSync)
		s.writer.check.start(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		result := make(chan error)
		go func() { result <- s.Apply(puts(0, 1)) }()
		synctest.Wait()
		must(t, s.Close())
		wantError(t, <-result, errs.ErrClosed, "")
	})
}

func TestCheckRunsAgainAfterAReadError(t *testing.T) {
	s, _ := create(t, noSync)
	outcomes := []error{syscall.EIO, syscall.EIO, nil}
	s.writer.check.start(func(context.Context) (err error) {
		err, outcomes = outcomes[0], outcomes[1:]
		return err
	})
	wantError(t, s.Apply(puts(0, 1)), syscall.EIO, "")
	must(t, s.Apply(puts(0, 1)))
	must(t, s.Apply(puts(1, 2)))
}

func TestPanicInBboltEndsWriting(t *testing.T) {
	path := sample(t)
	s := open(t, path, noSync)
	must(t, s.Apply(nil))
	patch(t, path, leafOf(t, path, 500), 0, make([]byte, 16))
	wantError(t, s.Apply(puts(500, 501)), errs.ErrCorrupt, "bbolt")
	wantError(t, s.Apply(puts(0, 1)), errs.ErrCorrupt, "bbolt")
	if got, err := get(s, key(900)); !bytes.Equal(got, value(900)) {
		t.Errorf("Get = %q, %v", got, err)
	}
	must(t, s.Close())
}

func TestMetaPageDamagedWhileOpenLosesNoCommitSilently(t *testing.T) {
	s, path := create(t, noSync)
	must(t, s.Apply(puts(0, 1)))
	newest := pages.ID(meta(t, path).TxID % 2)
	patch(t, path, newest, 70, []byte{1})
	_, err := get(s, key(0))
	wantError(t, err, errs.ErrCorrupt, fmt.Sprintf("page %d: the newest meta page", newest))
	wantError(t, s.Apply(puts(1, 2)), errs.ErrCorrupt, "meta page")
}

func TestFileThatShrinksWhileOpenIsDamage(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot shrink")
	}
	if child.Emulator() != "" {
		t.Skip("QEMU 7.2 reports a bus error without its address")
	}
	path := sample(t)
	s := open(t, path, Options{})
	must(t, s.Apply(nil))
	leaf := leafOf(t, path, 900)

	err := s.View(func(r kv.Reader) error {
		v, err := r.Get("b", key(900))
		must(t, err)
		must(t, os.Truncate(path, 2*pageSize))
		return fmt.Errorf("still read %q", v[0])
	})
	wantError(t, err, errs.ErrCorrupt, fmt.Sprintf("page %d: cannot be read", leaf))
	_, err = get(s, key(900))
	wantError(t, err, errs.ErrCorrupt, "cannot be read")

	must(t, os.Truncate(path, 0))
	defer untouched(t, path)()
	for range 2 {
		_, err = get(s, key(900))
		wantError(t, err, errs.ErrCorrupt, "while it was open")
		wantError(t, s.Apply(puts(0, 1)), errs.ErrCorrupt, "while it was open")
	}
	must(t, s.Close())
}
