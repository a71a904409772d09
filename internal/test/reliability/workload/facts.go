package workload

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// facts describe a whole world: a hash for each thing in it, by a readable name.
type facts map[string]uint64

var hashSeed = maphash.MakeSeed()

func (f facts) chunk(p chunk.Pos, c *cells) {
	f["chunk "+p.String()] = maphash.Comparable(hashSeed, *c)
}

func (f facts) component(o componentKey, v []byte) {
	owner := o.pos.String()
	if o.wholeChunk {
		owner = "chunk " + chunk.Of(o.pos).String()
	}
	f["component "+o.name+" of "+owner] = maphash.Bytes(hashSeed, v)
}

func (f facts) record(key string, v []byte) { f["record "+key] = maphash.Bytes(hashSeed, v) }

func (f facts) block(t schema.BlockType) {
	f[fmt.Sprint("block type ", t.ID)] = maphash.String(hashSeed, fmt.Sprint(t.Name, t.NotSurface))
}

func (f facts) heights(surface func(x, z int) (heightmap.Surface, error)) error {
	for z := area.Min.Z; z < area.Max.Z; z++ {
		var row [2 * chunk.Size][2]int
		for i := range row {
			s, err := surface(area.Min.X+i, z)
			if err != nil {
				return err
			}
			row[i] = [2]int{s.Y, int(s.ID)}
		}
		f[fmt.Sprint("heights at z=", z)] = maphash.Comparable(hashSeed, row)
	}
	return nil
}

// differences names what is not the same in f as in want.
func (f facts) differences(want facts) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if hash, found := f[name]; !found {
			names = append(names, "no "+name)
		} else if hash != want[name] {
			names = append(names, "wrong "+name)
		}
	}
	for name := range f {
		if _, wanted := want[name]; !wanted {
			names = append(names, "stray "+name)
		}
	}
	return names
}

// observe reads everything in a world.
func observe(tx *store.Tx) (facts, error) {
	f := facts{}
	return f, cmp.Or(f.heights(tx.Surface), f.observeChunks(tx), f.observeValues(tx), f.observeBlocks(tx))
}

func (f facts) observeChunks(tx *store.Tx) error {
	buffer := new(cells)
	for p, err := range tx.Chunks(Shape.Bounds()) {
		if err != nil {
			return err
		}
		c, found, err := tx.Chunk(p)
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("chunk %v is listed but absent", p)
		}
		c.Read(0, buffer[:])
		f.chunk(p, buffer)
	}
	return nil
}

func (f facts) observeValues(tx *store.Tx) error {
	var v []byte
	for c, err := range tx.Components(Shape.Bounds()) {
		if err := cmp.Or(err, c.Value.Decode(&v)); err != nil {
			return err
		}
		f.component(componentKey{c.Pos, c.Name, false}, v)
	}
	for c, err := range tx.ChunkComponents(Shape.Bounds()) {
		if err := cmp.Or(err, c.Value.Decode(&v)); err != nil {
			return err
		}
		f.component(componentKey{c.Pos.Origin(), c.Name, true}, v)
	}
	for r, err := range tx.Records("") {
		if err := cmp.Or(err, r.Value.Decode(&v)); err != nil {
			return err
		}
		f.record(r.Key, v)
	}
	return nil
}

func (f facts) observeBlocks(tx *store.Tx) error {
	table, err := tx.BlockTable()
	if err != nil {
		return err
	}
	for t := range table.All() {
		f.block(t)
	}
	return nil
}
