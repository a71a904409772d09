package cache

import (
	"math/bits"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// A filter is a Bloom filter, with one hash, of the cells that were poked. Its length
// is a power of two. With a bit for each cell of a chunk it is exact.
type filter []uint32

const (
	wordBits    = 32
	bitsPerPoke = 16 // at least, so at most one other cell in 16 passes
)

// newFilter returns a filter of pokes that has room for as many again.
func newFilter(pokes journal.Edits) filter {
	const leastBits = 512
	size := 1 << bits.Len(uint(2*bitsPerPoke*pokes.Pokes()-1))
	f := make(filter, min(max(size, leastBits), chunk.Volume)/wordBits)
	for n := range pokes.Pokes() {
		i, _ := pokes.PokeAt(n)
		word, bit := f.place(i)
		*word |= bit
	}
	return f
}

// place returns the bit of a cell. Mixing in the high bits keeps the cells of one
// column apart in a small filter.
func (f filter) place(i chunk.Index) (word *uint32, bit uint32) {
	hash := uint(i ^ i>>5 ^ i>>10)
	return &f[hash/wordBits&uint(len(f)-1)], 1 << (hash % wordBits)
}

func (f filter) has(i chunk.Index) bool {
	word, bit := f.place(i)
	return atomic.LoadUint32(word)&bit != 0
}

func (f filter) add(pokes journal.Edits) {
	for n := range pokes.Pokes() {
		i, _ := pokes.PokeAt(n)
		atomic.OrUint32(f.place(i))
	}
}

// suits reports whether f is large enough for that many pokes.
func (f filter) suits(pokes int) bool { return len(f)*wordBits >= min(bitsPerPoke*pokes, chunk.Volume) }

func (f filter) memoryBytes() int { return len(f) * wordBits / 8 }
