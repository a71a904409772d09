package store

import (
	"cmp"
	"context"

	"github.com/voxeldb/voxeldb/internal/format/digest"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// DigestOptions say how [Tx.Digest] works. Nil is the zero value.
type DigestOptions struct {
	Progress Progress // may be nil
}

// Digest returns a hash, in hex, of the world's content: its block table and records,
// and the name, shape, stored chunks and components of every dimension.
// It does not depend on commit numbers, on compression,
// or on how equal values were encoded.
func (tx *Tx) Digest(ctx context.Context, opts *DigestOptions) (string, error) {
	if err := cmp.Or(tx.readable(), tx.past.CheckWhole()); err != nil {
		return "", tx.fail(err)
	}
	step, err := tx.snap.Stepper(ctx, item.World, 0, 1, cmp.Or(opts, new(DigestOptions)).Progress)
	if err != nil {
		return "", tx.fail(err)
	}
	names, err := tx.Dimensions()
	if err != nil {
		return "", err
	}
	d := digest.New()
	for _, name := range names {
		e, err := tx.findDimension(name)
		if err == nil {
			err = d.Add(ctx, tx.items, e, step)
		}
		if err != nil {
			return "", tx.fail(err)
		}
	}
	return d.String(), nil
}
