package contestant

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A peer is the Store of a design: a write-through cache of decoded cubes in front
// of an engine. A batch writes each cube that it changes once, and all decoding
// and encoding is spread over the cores.
type peer struct {
	*design
	engine engine
	cache  *cubeCache
	sparse bool
	closed bool
}

func (d *design) openPeer(dir string, o Options) (Store, error) {
	e, err := d.open(dir, o)
	if err != nil {
		return nil, err
	}
	return &peer{design: d, engine: e, cache: newCubeCache(o.CacheBytes), sparse: o.Sparse}, nil
}

func (p *peer) Put(w *terrain.World, positions []chunk.Pos) error {
	per := p.cubesPerChunk()
	rows := make([]row, per*len(positions))
	_ = parallel.For(len(positions), func(i int) error { // cannot fail
		whole := w.Chunk(positions[i])[:]
		cells := whole
		if per > 1 {
			cells = make([]voxel.Cell, p.volume())
		}
		for n := range per {
			corner := p.corner(positions[i], n)
			if per > 1 {
				p.lines(corner, cells, whole, func(inCube, inChunk []voxel.Cell) { copy(inCube, inChunk) })
			}
			k, _ := p.locate(corner)
			rows[i*per+n] = row{k, p.pack(cells).encode()}
		}
		return nil
	})
	return p.commit(rows)
}

// PutColumn leaves out the sections that are empty.
func (p *peer) PutColumn(c terrain.Column) error {
	if 1<<p.shift != terrain.ColumnWidth {
		return errors.ErrUnsupported
	}
	rows := make([]row, len(c.Cells)/p.volume())
	_ = parallel.For(len(rows), func(i int) error { // cannot fail
		cells := c.Cells[i*p.volume():][:p.volume()]
		if slices.ContainsFunc(cells, func(cell voxel.Cell) bool { return cell != voxel.Empty }) {
			k, _ := p.locate(c.Box.Min.Add(voxel.At(0, i<<p.shift, 0)))
			rows[i] = row{k, p.pack(cells).encode()}
		}
		return nil
	})
	return p.commit(slices.DeleteFunc(rows, func(r row) bool { return r.blob == nil }))
}

func (p *peer) commit(rows []row) error {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.key, b.key) })
	return p.engine.put(rows)
}

// keysOf returns the keys of the cubes in some chunks, in order.
func (p *peer) keysOf(positions []chunk.Pos) []key {
	keys := make([]key, 0, len(positions)*p.cubesPerChunk())
	for _, at := range positions {
		for n := range p.cubesPerChunk() {
			k, _ := p.locate(p.corner(at, n))
			keys = append(keys, k)
		}
	}
	slices.Sort(keys)
	return keys
}

// Load scans ranges of keys, so positions must be the whole world.
func (p *peer) Load(positions []chunk.Pos) error {
	keys := p.keysOf(positions)
	const scans = 16
	ranges := slices.Collect(slices.Chunk(keys, len(keys)/scans+1))
	found := make([][]*cached, len(ranges))
	err := parallel.For(len(ranges), func(i int) error {
		return p.engine.scan(ranges[i][0], ranges[i][len(ranges[i])-1], func(k key, blob []byte) error {
			c, err := p.decode(blob)
			found[i] = append(found[i], &cached{key: k, cube: c})
			return err
		})
	})
	if err != nil {
		return err
	}
	all := slices.Concat(found...)
	if len(all) != len(keys) {
		return fmt.Errorf("loaded %d cubes of %d", len(all), len(keys))
	}
	p.cache.keep(all)
	return nil
}

func (p *peer) Settle() error { return p.engine.settle() }

func (p *peer) Apply(edits []terrain.Edit) error {
	type write struct {
		index int
		cell  voxel.Cell
	}
	var (
		dirty  []*cached
		writes [][]write
		slots  = map[key]int{}
	)
	for _, e := range edits {
		k, i := p.locate(e.Pos)
		slot, found := slots[k]
		if !found {
			slot, slots[k] = len(dirty), len(dirty)
			dirty, writes = append(dirty, p.cache.find(k)), append(writes, nil)
		}
		writes[slot] = append(writes[slot], write{i, e.Cell})
	}
	rows := make([]row, len(dirty))
	err := parallel.For(len(dirty), func(i int) error {
		c := dirty[i]
		if err := p.fetch(c); err != nil {
			return err
		}
		for _, w := range writes[i] {
			c.cube.set(w.index, w.cell)
		}
		rows[i] = row{c.key, c.cube.encode()}
		return nil
	})
	if err != nil {
		return err
	}
	p.cache.keep(dirty)
	return p.commit(rows)
}

// fetch gives c its cube, if it has none.
func (p *peer) fetch(c *cached) error {
	if c.cube != nil {
		return nil
	}
	blob, err := p.engine.get(c.key)
	if err == nil {
		c.cube, err = p.decode(blob)
	}
	return err
}

func (p *peer) ReadChunk(at chunk.Pos, dst *terrain.Cells) error {
	cells := make([]voxel.Cell, p.volume())
	for n := range p.cubesPerChunk() {
		corner := p.corner(at, n)
		k, _ := p.locate(corner)
		c := p.cache.find(k)
		switch err := p.fetch(c); {
		case err == nil:
			c.cube.unpack(cells)
		case p.sparse && errors.Is(err, ErrAbsent):
			clear(cells)
		default:
			return err
		}
		p.lines(corner, cells, dst[:], func(inCube, inChunk []voxel.Cell) { copy(inChunk, inCube) })
	}
	return nil
}

func (p *peer) Close() error {
	if p.closed {
		return nil
	}
	p.closed = true
	return p.engine.close()
}
