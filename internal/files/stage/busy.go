package stage

import (
	"os"
	"time"

	"github.com/voxeldb/voxeldb/internal/files/flock"
)

// retryWhileBusy calls op again while it fails because a file is open elsewhere, for as long
// as a writer waits for readers. Windows neither removes nor renames an open file, and the
// viewer, another run's sweep or a virus scanner may have one open for a moment.
func retryWhileBusy(op func() error) error {
	const interval = 5 * time.Millisecond
	for start := time.Now(); ; time.Sleep(interval) {
		if err := op(); !isBusy(err) || time.Since(start) >= flock.ReaderWait {
			return err
		}
	}
}

// rename is [os.Rename], retried while a file is busy.
func rename(from, to string) error {
	return retryWhileBusy(func() error { return os.Rename(from, to) })
}
