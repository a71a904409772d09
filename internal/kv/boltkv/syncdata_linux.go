package boltkv

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// syncData syncs f without its timestamps, which would cost a write of their own.
func syncData(f *os.File) error {
	err := unix.Fdatasync(int(f.Fd()))
	for errors.Is(err, unix.EINTR) {
		err = unix.Fdatasync(int(f.Fd()))
	}
	if err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	return nil
}
