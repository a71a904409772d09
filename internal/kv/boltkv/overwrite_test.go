package boltkv

import (
	"bytes"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

func TestOnlyALargeValueAloneInItsBucketIsOverwrittenAndItStaysInPlace(t *testing.T) {
	const size = 3 * pageSize
	s, name := open(t, sample(t), Options{Overwrite: true, NoSync: true}), []byte("value")
	var b kv.Batch
	for _, bucket := range []string{"alone", "shared"} {
		b.Put(bucket, name, make([]byte, size))
	}
	b.Put("shared", []byte("sibling"), []byte{1})
	b.Put("small", name, []byte{1})
	b.Put("other", []byte("key"), make([]byte, size))
	must(t, s.Apply(b))
	for _, bucket := range []string{"shared", "small", "other", "missing"} {
		if v, err := s.OpenValue(bucket, name); v != nil || err != nil {
			t.Errorf("in bucket %q: got %v, %v", bucket, v, err)
		}
	}

	v, err := s.OpenValue("alone", name)
	must(t, err)
	for i := range 50 {
		must(t, s.Apply(puts(20*i, 40*i+1)))
		want := bytes.Repeat([]byte{byte(i)}, size)
		_, err := v.WriteAt(want, 0)
		must(t, err)
		must(t, s.View(func(r kv.Reader) error {
			got, err := r.Get("alone", name)
			if !bytes.Equal(got, want) {
				t.Fatalf("after %d commits, a View does not see the overwrite", i)
			}
			return err
		}))
	}
	for _, offset := range []int64{-1, size - 1, size} {
		if _, err := v.WriteAt([]byte{1, 2}, offset); err == nil {
			t.Errorf("a write at %d, outside the value, succeeded", offset)
		}
	}
	must(t, v.Sync())
	must(t, s.Close())
	wantError(t, v.Sync(), errs.ErrClosed, "")
}
