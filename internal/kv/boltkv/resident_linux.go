package boltkv

import "golang.org/x/sys/unix"

// forget takes the pages of a read-only mapping out of the process. They stay in
// the system's cache, and come back when they are touched.
func forget(mapping []byte) { _ = unix.Madvise(mapping, unix.MADV_DONTNEED) }
