package boltkv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// write makes the changes of b in tx, and reports whether there were any.
func write(tx *bolt.Tx, b kv.Batch) (changed bool, err error) {
	buckets := make([]bucket, 0, 8)
	for _, op := range sorted(b) {
		i := slices.IndexFunc(buckets, func(b bucket) bool { return b.name == op.Bucket })
		if i < 0 {
			i = len(buckets)
			buckets = append(buckets, openBucket(tx, op.Bucket))
		}
		err := buckets[i].apply(tx, op)
		if errors.Is(err, bolterrors.ErrKeyTooLarge) || errors.Is(err, bolterrors.ErrValueTooLarge) {
			err = fmt.Errorf("%w: a key of %d bytes with a value of %d", errs.ErrTooLarge, len(op.Key), len(op.Value))
		} else if errors.Is(err, bolterrors.ErrIncompatibleValue) {
			err = errs.Corrupt("a bucket is marked as a value, or a value as a bucket")
		}
		if err != nil {
			return false, fmt.Errorf("bucket %q: %w", op.Bucket, err)
		}
	}
	for _, b := range buckets {
		// Full pages suit appends. Among scattered inserts each would split
		// again at once, into a full page and an almost empty one, so those
		// keep bbolt's even split.
		if b.appends > 0 && 2*b.appends >= b.puts {
			b.bolt.FillPercent = 1
		}
		changed = changed || b.puts+b.deletes > 0
	}
	return changed, nil
}

// sorted returns a batch with the effect of b that is quick to write. bbolt
// splits nodes only at commit, so many inserts out of order take quadratic time.
func sorted(b kv.Batch) kv.Batch {
	const worthSorting = 1024
	byKey := func(x, y kv.Op) int {
		return cmp.Or(cmp.Compare(x.Bucket, y.Bucket), bytes.Compare(x.Key, y.Key))
	}
	if len(b) < worthSorting || slices.IsSortedFunc(b, byKey) {
		return b
	}
	b = slices.Clone(b)
	start := 0
	for i := range len(b) + 1 {
		// Nothing may move across a range delete.
		if i == len(b) || b[i].End != nil {
			slices.SortStableFunc(b[start:i], byKey)
			start = i + 1
		}
	}
	return b
}

// A bucket is a bbolt bucket, with counts of what one batch has written to it.
type bucket struct {
	name    string
	bolt    *bolt.Bucket // nil until it exists
	lastKey []byte       // the bucket's highest key before the batch

	puts, deletes int
	appends       int // puts past lastKey
}

func openBucket(tx *bolt.Tx, name string) bucket {
	b := bucket{name: name, bolt: tx.Bucket([]byte(name))}
	if b.bolt != nil {
		b.lastKey, _ = b.bolt.Cursor().Last() // Last can hang after a delete, so it is called before any write
	}
	return b
}

func (b *bucket) apply(tx *bolt.Tx, op kv.Op) error {
	switch {
	case op.End == nil && op.Value != nil:
		return b.put(tx, op.Key, op.Value)
	case b.bolt == nil:
		return nil
	case op.End != nil:
		return b.deleteRange(op.Key, op.End)
	case b.bolt.Get(op.Key) == nil:
		return nil
	default:
		b.deletes++
		return b.bolt.Delete(op.Key)
	}
}

func (b *bucket) put(tx *bolt.Tx, key, value []byte) (err error) {
	if b.bolt == nil {
		if b.bolt, err = tx.CreateBucket([]byte(b.name)); err != nil {
			return err
		}
	}
	b.puts++
	if bytes.Compare(key, b.lastKey) > 0 {
		b.appends++
	}
	return b.bolt.Put(key, value)
}

func (b *bucket) deleteRange(start, end []byte) error {
	// Deleting under a cursor makes it skip keys.
	var keys [][]byte
	c := b.bolt.Cursor()
	for k, _ := c.Seek(start); k != nil && bytes.Compare(k, end) < 0; k, _ = c.Next() {
		keys = append(keys, k)
	}
	b.deletes += len(keys)
	for _, k := range slices.Backward(keys) {
		if err := b.bolt.Delete(k); err != nil {
			return err
		}
	}
	return nil
}
