package repair

import (
	"context"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

// runHosted checks a world in a database, which has no pages of ours.
func (v *verifier) runHosted(s kv.Hosted) (*Report, error) {
	buckets, err := s.Buckets()
	if err != nil {
		return nil, err
	}
	var stop context.CancelCauseFunc
	v.ctx, stop = context.WithCancelCause(v.ctx)
	defer stop(nil)
	err = s.View(func(r kv.Reader) error { return v.checkTree(&tree{rows: &rows{r, buckets, stop}}) })
	if v.ctx.Err() != nil {
		return nil, context.Cause(v.ctx)
	}
	return &v.Report, err
}

// rows are the values of a world in a database. A read that fails says nothing about the
// world, so it ends the whole check, and what has been noted as damage is discarded.
type rows struct {
	reader  kv.Reader
	buckets []string
	stop    context.CancelCauseFunc
}

func (r *rows) check(err error) error {
	if err != nil {
		r.stop(fmt.Errorf("the check could not be finished: %w", err))
	}
	return err
}

// Get implements [kv.Reader].
func (r *rows) Get(bucket string, key []byte) ([]byte, error) {
	value, err := r.reader.Get(bucket, key)
	return value, r.check(err)
}

// Scan implements [kv.Reader].
func (r *rows) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	return r.check(r.reader.Scan(bucket, start, fn))
}

// walk calls the Bucket and Value of v, as [pages.File.Walk] does.
func (r *rows) walk(ctx context.Context, v pages.Visitor) error {
	for _, bucket := range r.buckets {
		if !v.Bucket(bucket) {
			continue
		}
		err := kv.Each(r, bucket, func(key, value []byte) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return v.Value(bucket, key, value)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
