package kv

import "io"

// An Overwriter is a [Store] that can also change a value where it lies, without a
// transaction. The write-ahead ring needs one.
type Overwriter interface {
	Store

	// OpenValue returns the value of key for overwriting, or nil if it is missing or
	// could move. One that is alone in its bucket and larger than a page stays in
	// place, and the Value is valid, until a batch writes to that bucket. OpenValue
	// fails if Apply would refuse every batch.
	OpenValue(bucket string, key []byte) (Value, error)
}

// A Value is a stored value that is read and written like a file of a fixed size.
// Writes are not atomic, but they never wait for a batch. Views see them at once.
type Value interface {
	io.ReaderAt
	io.WriterAt
	Size() int64

	// Sync returns once the writes so far are on disk. After an error, any of them
	// may be, and no later Sync saves the others.
	Sync() error
}
