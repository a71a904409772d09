package boltkv

import (
	"os"

	"golang.org/x/sys/unix"
)

// releasePages removes a read-only mapping's pages from the process's resident
// memory. They stay in the page cache, and are mapped again when they are read.
func releasePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_DONTNEED) }

// uncache drops a range of f, whose mapping that is, from the page cache. Linux caches
// what was written or read at once in folios of up to 2 MiB, and overwriting one page
// of a large folio takes about a third longer. The overwrites bring small ones back.
func uncache(f *os.File, mapping []byte, start, size int64) {
	const largestFolio = 2 << 20
	first := start / largestFolio * largestFolio
	end := (start + size + largestFolio - 1) / largestFolio * largestFolio
	releasePages(mapping[first:min(end, int64(len(mapping)))]) // mapped pages cannot be dropped
	_ = unix.Fadvise(int(f.Fd()), first, end-first, unix.FADV_DONTNEED)
}
