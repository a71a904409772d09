package kv

// A Store is an open storage engine. It is safe for concurrent use. After Close,
// all its methods return ErrClosed.
type Store interface {
	// View runs fn on one consistent state. Writes may wait for it, so fn must
	// be brief and must not call the Store.
	View(fn func(Reader) error) error

	// Apply writes b, whole or not at all, and returns once it is on disk.
	// After an error the state is unchanged, unless it is ErrOutcomeUnknown:
	// then b may have landed, and every later Apply fails in the same way.
	//
	// An empty batch asks whether the Store accepts writes. It changes nothing,
	// and returns the error with which any batch would be refused, such as
	// ErrReadOnly, ErrCorrupt or an earlier ErrOutcomeUnknown. It may wait to find
	// out. A nil result does not rule out a later I/O error or a full disk.
	Apply(b Batch) error

	// Close waits for calls in progress, and releases the Store's resources.
	Close() error
}

// A Reader reads one state. The slices that it returns must not be changed, and
// are valid only until its View ends. A missing bucket reads as empty. Damage is
// reported as ErrCorrupt, never by a panic.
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

// Put sets key to value. Neither may be empty, and a key of more than 32 KiB
// fails the batch with ErrTooLarge. Every Store takes keys of up to 2560 bytes.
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

// A Settler is a [Store] that may be opened in a state that is not yet on disk.
type Settler interface {
	Store

	// SyncOpenedState makes that state durable. It does nothing once it has succeeded.
	SyncOpenedState() error
}
