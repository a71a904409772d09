package cache

import (
	"runtime"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A poke to a random chunk follows about fifteen pointers, and waits for main memory at
// nearly each one. The processor can wait for about ten loads at once, but only if they
// are close together and do not depend on each other. So the functions here take many
// pokes, and follow one pointer of each before the next. They only read, and what they
// read is thrown away: the pokes that follow find it in the processor's cache.

// PrefetchBatch is the most that is prefetched at once.
const PrefetchBatch = 64

// A Cell is one cell of the chunk whose cells have the Key.
type Cell struct {
	Key   item.Key
	Index chunk.Index
	Y     int // in the world
}

// PrefetchPokes loads what poking up to [PrefetchBatch] cells will read.
func (c *Cache) PrefetchPokes(cells []Cell) {
	var hashes [PrefetchBatch]uint64
	var versions [PrefetchBatch]*Version
	newestOf := func(kind item.Kind) []*Version {
		for n := range cells {
			hashes[n] = cells[n].Key.Sibling(kind).Hash()
		}
		return c.prefetchVersions(hashes[:len(cells)], versions[:0])
	}
	newestOf(item.Components)

	var sum int
	var patches [PrefetchBatch]*heights.Patch
	for n, v := range newestOf(item.Heights) {
		patches[n], _ = v.value.(*heights.Patch)
	}
	for n, p := range patches[:len(cells)] {
		if local := cells[n].Index.Local(); cells[n].Y >= p.Floor() {
			sum += int(p.At(local.X, local.Z).Y)
		}
	}

	newest := newestOf(item.Cells)
	for n, v := range newest {
		if v.filter != nil && v.filter.has(cells[n].Index) {
			sum++
		}
	}
	for n, v := range newest {
		if base, ok := v.value.(*chunk.Chunk); ok {
			sum += int(base.At(cells[n].Index))
		}
	}
	runtime.KeepAlive(sum)
}

// prefetchChanges loads what installing up to [PrefetchBatch] changes will read and write.
func (c *Cache) prefetchChanges(changes []Change) {
	var hashes [PrefetchBatch]uint64
	var versions [PrefetchBatch]*Version
	for n := range changes {
		hashes[n] = changes[n].Key.Hash()
	}
	var sum int
	newest := c.prefetchVersions(hashes[:len(changes)], versions[:0])
	for _, v := range newest {
		sum += v.log.bytes()
	}
	for n, v := range newest {
		if l := v.log; l.hasRoom(changes[n].Edits) && len(changes[n].Edits) > 0 {
			sum += int(l.edits[l.used]) + int(l.marks[l.count.Load()].end)
		}
	}
	for n, v := range newest {
		if v.filter != nil && changes[n].Edits.Pokes() > 0 {
			if i, _ := changes[n].Edits.PokeAt(0); v.filter.has(i) {
				sum++
			}
		}
	}
	runtime.KeepAlive(sum)
}

// prefetchVersions appends, for each hash, the newest version of the first entry in its
// bucket, which is nearly always the entry sought.
func (c *Cache) prefetchVersions(hashes []uint64, versions []*Version) []*Version {
	var entries [PrefetchBatch]*entry
	buckets := *c.table.buckets.Load()
	for n, hash := range hashes {
		entries[n] = buckets.of(hash).Load()
	}
	for _, e := range entries[:len(hashes)] {
		v := uncached
		if e != nil {
			v = e.newest.Load()
		}
		versions = append(versions, v)
	}
	var sum uint64
	for _, v := range versions {
		sum += v.commit + v.base
	}
	runtime.KeepAlive(sum)
	return versions
}
