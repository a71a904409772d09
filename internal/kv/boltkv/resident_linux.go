package boltkv

import "golang.org/x/sys/unix"

// releasePages removes a read-only mapping's pages from the process's resident
// memory. They stay in the page cache, and are mapped again when they are read.
func releasePages(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_DONTNEED) }
