package lattice

import "errors"

// Errors for [errors.Is]. Those of package store are passed on too.
var (
	// ErrInvalid means that a local position, index, origin or rotation is out of
	// its range, or that a lattice is nil.
	ErrInvalid = errors.New("invalid")
	// ErrWideID means that a cell was read whose block id is above 255.
	ErrWideID = errors.New("does not fit in 8 bits")
	// ErrSpawned means that a chunk to be spawned is in a world already.
	ErrSpawned = errors.New("already spawned")
	// ErrNotSpawned means that a chunk to be despawned is in no world.
	ErrNotSpawned = errors.New("not spawned")
	// ErrOccupied means that another chunk is spawned at an origin.
	ErrOccupied = errors.New("occupied")
)
