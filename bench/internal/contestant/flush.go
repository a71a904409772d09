package contestant

import (
	"errors"
	"os"
)

// Flush returns once a file, or the names in a directory, are on disk.
func Flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
