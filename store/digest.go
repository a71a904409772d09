package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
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
	d := digester{ctx: ctx, hash: sha256.New(), step: step}
	if err := d.world(tx); err != nil {
		return "", tx.fail(err)
	}
	return hex.EncodeToString(d.hash.Sum(nil)), nil
}

// A digester hashes a world as the list of facts that docs/format.md defines.
type digester struct {
	ctx  context.Context
	step func()
	hash hash.Hash
	buf  []byte
}

// world takes dimensions in order of name, since their numbers are not content.
func (d *digester) world(tx *Tx) error {
	table, err := tx.dimensionTable()
	if err != nil {
		return err
	}
	for _, name := range table.Names() {
		e, err := tx.findDimension(name)
		if err != nil {
			return err
		}
		d.fact('s', name, e.Shape.SizeX, e.Shape.SizeZ, e.Shape.MinY, e.Shape.MaxY)
		keys := []item.Range{e.Number.OfKind(item.Cells), e.Number.OfKind(item.Components), e.Number.OfKind(item.Heights)}
		if e.Number == item.Main {
			keys = append(keys, item.OfKind(item.Record), item.OfKind(item.Blocks), item.OfKind(item.StoredIDs), item.OfKind(item.Migration))
		}
		for k, err := range tx.items.Keys(item.Union(keys)) {
			if err = cmp.Or(err, d.ctx.Err()); err == nil {
				err = d.item(tx, k)
			}
			if err != nil {
				return err
			}
			d.step()
		}
	}
	return nil
}

func (d *digester) fact(tag byte, name string, numbers ...int) {
	d.buf = wire.AppendBytes(append(d.buf[:0], tag), name)
	for _, n := range numbers {
		d.buf = binary.AppendVarint(d.buf, int64(n))
	}
	d.hash.Write(d.buf)
}

func (d *digester) value(v components.Raw) (err error) {
	if len(v) > 0 {
		v, err = v.Canonical()
	}
	d.hash.Write(wire.AppendBytes(d.buf[:0], v))
	return err
}

func (d *digester) item(tx *Tx, k item.Key) error {
	if kind := k.Kind(); kind == item.Heights || kind == item.StoredIDs || kind == item.Migration {
		return nil
	}
	v, err := tx.items.Get(k)
	switch v := v.(type) {
	case *chunk.Chunk:
		p := k.Pos()
		d.fact('c', "", p.X, p.Y, p.Z)
		d.buf = d.buf[:0]
		for cell, n := range v.Runs() {
			d.buf = binary.AppendUvarint(binary.BigEndian.AppendUint32(d.buf, uint32(cell)), uint64(n))
		}
		d.hash.Write(d.buf)
	case *components.Set:
		p := k.Pos()
		for c := range v.All() {
			d.fact('p', c.Name, p.X, p.Y, p.Z, int(c.Owner))
			err = cmp.Or(err, d.value(c.Value))
		}
	case item.Raw:
		d.fact('r', k.Name())
		err = d.value(components.Raw(v))
	case *schema.BlockTable:
		err = d.blocks(v)
	}
	return err
}

func (d *digester) blocks(table *schema.BlockTable) (err error) {
	for t := range table.All() {
		notSurface := 0
		if t.NotSurface {
			notSurface = 1
		}
		d.fact('t', t.Name, int(t.ID), notSurface, int(t.Color.R), int(t.Color.G), int(t.Color.B), int(t.Color.A))
		err = cmp.Or(err, d.value(t.Properties))
	}
	for name, id := range table.Names() {
		d.fact('n', name, int(id))
	}
	return err
}
