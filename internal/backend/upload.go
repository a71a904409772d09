package backend

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// upload copies every value of a world to an empty store, and reads them back.
func upload(ctx context.Context, to, from kv.Store) error {
	const batchBytes, batchValues = 4 << 20, 4096
	var batch kv.Batch
	sent, found, size := sha256.New(), sha256.New(), 0
	err := eachValue(ctx, from, func(op kv.Op) (err error) {
		hashValue(sent, op)
		batch.Put(op.Bucket, bytes.Clone(op.Key), bytes.Clone(op.Value))
		if size += len(op.Key) + len(op.Value); size >= batchBytes || len(batch) == batchValues {
			err = to.Apply(batch)
			batch, size = nil, 0
		}
		return err
	})
	if err == nil {
		err = to.Apply(batch)
	}
	if err != nil {
		return err
	}
	err = eachValue(ctx, to, func(op kv.Op) error {
		hashValue(found, op)
		return nil
	})
	if err == nil && !bytes.Equal(sent.Sum(nil), found.Sum(nil)) {
		err = errors.New("the database does not hold what was written")
	}
	return err
}

func hashValue(h hash.Hash, op kv.Op) {
	fmt.Fprintf(h, "%s %d %d ", op.Bucket, len(op.Key), len(op.Value))
	h.Write(op.Key)
	h.Write(op.Value)
}

// eachValue calls fn with each value of a world, in order. The slices last only for that call.
func eachValue(ctx context.Context, s kv.Store, fn func(kv.Op) error) error {
	return s.View(func(r kv.Reader) error {
		for _, bucket := range disk.Buckets {
			if err := kv.Each(r, bucket, func(key, value []byte) error {
				return cmp.Or(ctx.Err(), fn(kv.Op{Bucket: bucket, Key: key, Value: value}))
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
