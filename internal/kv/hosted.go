package kv

import "context"

// A Hosted is a [Store] that a database keeps under a name. It offers what a file system does
// for a world in a file: a size, an identity, and an atomic replacement.
type Hosted interface {
	Store
	// Empty reports whether nothing has been written, so that the world does not exist yet.
	Empty() bool
	// Size returns the bytes of all keys and values.
	Size() (int64, error)
	// Buckets returns the names of those that have a value, in order.
	Buckets() ([]string, error)
	// Identity is equal for two Stores of one world, by whatever address they were reached.
	Identity() (string, error)
	// NameTaken reports whether the database has a world with a name, or has begun to create one.
	NameTaken(name string) (bool, error)
	// Replace has fill write to a hidden, empty Store, and then gives that this one's name, in one
	// transaction and only if this is still the writer. The old content is deleted or, if keepAs is
	// not empty, given that name. All that is left to do with this Store is to close it.
	Replace(ctx context.Context, keepAs string, fill func(Store) error) error
}

// A Status is what a database says of a name to someone who has not opened it.
type Status struct {
	// Version changes whenever the content does. It is empty if there is no such world.
	Version string
	// Locked is the error that a writer would get, or nil if the lease is free.
	Locked error
}
