// Package kv is what a world needs from a storage engine: ordered keys in named
// buckets, short consistent reads, and atomic, durable write batches.
package kv

// A Store is safe for concurrent use. After Close its methods return ErrClosed.
type Store interface {
	// View runs fn on one consistent state. Writes may wait for it, so fn must
	// be brief and must not call the Store.
	View(fn func(Reader) error) error

	// Apply writes b, whole or not at all, and returns once it is on disk.
	// After an error the state is unchanged, unless it is ErrOutcomeUnknown:
	// then b may have landed, and every later Apply fails in the same way.
	Apply(b Batch) error

	Close() error
}

// A Reader reads one state. The slices that it hands out are read-only and die
// with it. A missing bucket is empty. Damage is ErrCorrupt, never a panic.
type Reader interface {
	// Get returns nil if there is no such key.
	Get(bucket string, key []byte) ([]byte, error)

	// Scan calls fn on each key from start on, in order, until it returns false.
	Scan(bucket string, start []byte, fn func(key, value []byte) bool) error
}

// A Batch is a list of writes, applied in order. It keeps the slices that it is
// given, which must not change until Apply returns.
type Batch []Op

// An Op is one write.
type Op struct {
	Bucket string // created by its first Put
	Key    []byte
	Value  []byte // nil deletes
	End    []byte // if not nil, every key from Key up to but not including End is deleted
}

// Put sets key to value, which is not empty.
func (b *Batch) Put(bucket string, key, value []byte) {
	*b = append(*b, Op{Bucket: bucket, Key: key, Value: value})
}

// Delete removes key, if it is there.
func (b *Batch) Delete(bucket string, key []byte) {
	*b = append(*b, Op{Bucket: bucket, Key: key})
}

// DeleteRange removes the keys from start up to but not including end.
func (b *Batch) DeleteRange(bucket string, start, end []byte) {
	*b = append(*b, Op{Bucket: bucket, Key: start, End: end})
}
