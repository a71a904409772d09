package parallel

import "golang.org/x/sys/unix"

// Yield offers this thread's core to any thread that is waiting for it. Background work
// calls it often, because Linux may leave a thread that wakes from a sync waiting for
// the rest of a 4 ms time slice. That is ten times a commit.
func Yield() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
