package boltkv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// growErrnos are the ways in which growing or remapping a file fails. bbolt
// passes them on only as text.
var growErrnos = []syscall.Errno{
	syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EIO, syscall.ENOMEM, syscall.EROFS,
}

// withoutPath returns an error from the os package or bbolt without the file's
// name. The result wraps the errno, so that [errors.Is] finds it.
func withoutPath(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		if e.Op == "open" || errors.Is(e.Err, fs.ErrNotExist) {
			return e.Err
		}
		return fmt.Errorf("%s: %w", e.Op, e.Err)
	}
	text := err.Error()
	for _, errno := range growErrnos {
		if strings.HasSuffix(text, ": "+errno.Error()) {
			what, _, _ := strings.Cut(text, ":")
			return fmt.Errorf("%s: %w", what, errno)
		}
	}
	return err
}

// A pathlessReader reads a file, with errors that do not name it.
type pathlessReader struct{ file *os.File }

func (r pathlessReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(p, offset)
	return n, withoutPath(err)
}
