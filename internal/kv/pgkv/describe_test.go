package pgkv_test

import (
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv/pgkv"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestAClosedStoreAnswersNoQuestion(t *testing.T) {
	r := newReplacing(t, pgtest.URL(t))
	writer := r.writer("a", "1")
	reader, err := r.Open(t.Context(), "a", pgkv.Options{ReadOnly: true})
	st.Check(t, err)
	for _, s := range []*pgkv.Store{reader, writer} {
		st.Check(t, s.Close())
		_, err := s.Identity()
		st.WantErr(t, err, errs.ErrClosed)
	}
}

func TestTheWriterOfADroppedWorldIsNotItsSuccessor(t *testing.T) {
	url := pgtest.URL(t)
	r := newReplacing(t, url)
	deposed := r.writer("a", "1")
	pgtest.Exec(t, url, `UPDATE voxeldb_worlds SET lease_until = '-infinity'`)
	st.Check(t, r.Drop(t.Context(), "a"))
	successor, err := r.writer("a", "2").Identity()
	st.Check(t, err)
	dropped, err := deposed.Identity()
	st.Check(t, err)
	st.Equal(t, "the identities are equal", dropped == successor, false)
}
