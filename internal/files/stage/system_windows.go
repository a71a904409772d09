package stage

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// copyOwner does nothing: a file inherits its access rights from its directory.
func copyOwner(*os.File, fs.FileInfo) {}

// isBusy reports whether err may mean that a file is open elsewhere. Access is denied to a
// file that is to be replaced while it is open. It is also denied to one that was removed
// while it was open, and which stays in its directory until it is closed.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED) ||
		errors.Is(err, windows.ERROR_DELETE_PENDING) || errors.Is(err, windows.ERROR_DIR_NOT_EMPTY)
}
