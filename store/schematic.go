package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A schematic is a world that holds a clipboard at its origin, and this record.
const schematicKey = "voxeldb/schematic"

type schematicRecord struct {
	Size [3]int `msgpack:"size"`
}

// maxSchematicChunks bounds the time to paste a schematic, which follows its box even
// where that is empty.
const maxSchematicChunks = 1 << 18

func checkSchematicSize(size voxel.Pos) error {
	chunks := func(cells int) int { return (cells-1)/chunk.Size + 1 }
	if (voxel.Box{Max: voxel.At(chunks(size.X), chunks(size.Y), chunks(size.Z))}).Volume() > maxSchematicChunks {
		return fmt.Errorf("a box of %d×%d×%d cells is %w for a schematic: the limit is %d chunks, such as 4096×512×4096",
			size.X, size.Y, size.Z, ErrTooLarge, maxSchematicChunks)
	}
	return nil
}

// Save writes c to a schematic file: its cells, their components, and the types of the
// blocks among them. The file is a small world, written as by [Build], so it can also be
// opened, drawn and verified as one. A box of over 262144 chunks is [ErrTooLarge].
func (c *Clipboard) Save(ctx context.Context, path string, opts *WriteOptions) error {
	size := c.Size()
	if err := cmp.Or(c.blocksErr, checkSchematicSize(size)); err != nil {
		return named(path, err)
	}
	return Build(ctx, path, schema.Shape{}, opts, func(w *World) error {
		return w.UpdateContext(ctx, func(tx *Tx) error {
			used := c.usedIDs()
			for t := range c.blocks.All() {
				if used.Has(t.ID) {
					if err := tx.SetBlockType(t); err != nil {
						return err
					}
				}
			}
			sameID := func(id voxel.BlockID) voxel.BlockID { return id }
			if err := tx.Paste(c, voxel.Pos{}, &PasteOptions{Remap: sameID}); err != nil {
				return err
			}
			return tx.SetRecord(schematicKey, schematicRecord{[3]int{size.X, size.Y, size.Z}})
		})
	})
}

// usedIDs returns the ids within the box. The clipboard's chunks reach beyond it.
func (c *Clipboard) usedIDs() *idset.Set {
	used, buffer := new(idset.Set), make([]voxel.Cell, chunk.Volume)
	for p := range c.chunks {
		part := c.box.Intersect(p.Box())
		cells, last := buffer[:part.Volume()], voxel.Air
		c.read(part, cells)
		for _, cell := range cells {
			if cell.ID() != last {
				last = cell.ID()
				used.Put(last, true)
			}
		}
	}
	return used
}

// LoadClipboardOptions say how [LoadClipboard] works. Nil is the zero value.
type LoadClipboardOptions struct {
	_ [0]func() // forbids == and unkeyed literals, so that fields can be added

	// MaxBytes limits both the size of the file and the memory that the clipboard
	// takes: 1 GiB by default. More is [ErrTooLarge].
	MaxBytes int64
}

// LoadClipboard reads a schematic file that [Clipboard.Save] wrote. It returns [ErrNotSchematic]
// for any other kind of file, and [ErrCorrupt] for a damaged one. Pasting the clipboard
// matches its blocks by name, as with [PasteOptions.ByName].
func LoadClipboard(path string, opts *LoadClipboardOptions) (c *Clipboard, err error) {
	const cacheBytes = 8 << 20
	limit := cmp.Or(cmp.Or(opts, new(LoadClipboardOptions)).MaxBytes, defaultTxBytes)
	if limit < 0 {
		return nil, named(path, errors.New("options: MaxBytes cannot be negative"))
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, named(path, fmt.Errorf("a file of %d bytes is %w for a schematic: the limit is %d", info.Size(), ErrTooLarge, limit))
	}
	w, err := Open(path, &Options{ReadOnly: true, CacheBytes: cacheBytes, TxBytes: limit})
	if errors.Is(err, ErrNotWorld) {
		return nil, named(path, ErrNotSchematic)
	} else if err != nil {
		return nil, err
	}
	err = w.View(func(tx *Tx) error {
		b, err := tx.schematicBox()
		if err != nil {
			return err
		}
		if c, err = tx.Copy(b); errors.Is(err, ErrTooLarge) {
			return tx.fail(fmt.Errorf("the schematic is %w to load: it takes over %d bytes of memory", ErrTooLarge, limit))
		} else if err != nil {
			return err
		}
		c.loaded = true
		return c.blocksErr
	})
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	return c, nil
}

func (tx *Tx) schematicBox() (voxel.Box, error) {
	var record schematicRecord
	found, err := tx.Record(schematicKey, &record)
	size := voxel.At(record.Size[0], record.Size[1], record.Size[2])
	switch {
	case !found && err != nil:
		return voxel.Box{}, err
	case !found:
		return voxel.Box{}, tx.fail(fmt.Errorf("%w, but a world; copy a box of it to make one", ErrNotSchematic))
	case err != nil || min(size.X, size.Y, size.Z) < 0:
		return voxel.Box{}, tx.fail(fmt.Errorf("%w: its record %q does not hold a size", ErrNotSchematic, schematicKey))
	}
	return voxel.Box{Max: size}, tx.fail(checkSchematicSize(size))
}
