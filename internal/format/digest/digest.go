// Package digest hashes the content of a world, as the list of facts that docs/format.md
// defines. Users keep digests, so the hash of a world must never change.
package digest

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

// A Digest is the hash of the dimensions that have been added to it.
type Digest struct {
	hash hash.Hash
	buf  []byte
}

// New returns a Digest with no dimensions.
func New() *Digest { return &Digest{hash: sha256.New()} }

// String returns the hash in hex.
func (d *Digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)) }

// Add hashes a dimension, and calls step after each of its items. What the dimensions share
// counts as the main one's. Add them in order of name, since their numbers are not content.
func (d *Digest) Add(ctx context.Context, items item.Reader, e item.DimensionEntry, step func()) error {
	d.fact('s', e.Name, e.Shape.SizeX, e.Shape.SizeZ, e.Shape.MinY, e.Shape.MaxY)
	keys := []item.Range{e.Number.OfKind(item.Cells), e.Number.OfKind(item.Components), e.Number.OfKind(item.Heights)}
	if e.Number == item.Main {
		keys = append(keys, item.OfKind(item.Record), item.OfKind(item.Blocks), item.OfKind(item.StoredIDs), item.OfKind(item.Migration))
	}
	for k, err := range items.Keys(item.Union(keys)) {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = d.item(items, k)
		}
		if err != nil {
			return err
		}
		step()
	}
	return nil
}

func (d *Digest) fact(tag byte, name string, numbers ...int) {
	d.buf = wire.AppendBytes(append(d.buf[:0], tag), name)
	for _, n := range numbers {
		d.buf = binary.AppendVarint(d.buf, int64(n))
	}
	d.hash.Write(d.buf)
}

func (d *Digest) value(v components.Raw) (err error) {
	if len(v) > 0 {
		v, err = v.Canonical()
	}
	d.hash.Write(wire.AppendBytes(d.buf[:0], v))
	return err
}

func (d *Digest) item(items item.Reader, k item.Key) error {
	if kind := k.Kind(); kind == item.Heights || kind == item.StoredIDs || kind == item.Migration {
		return nil
	}
	v, err := items.Get(k)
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

func (d *Digest) blocks(table *schema.BlockTable) (err error) {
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
