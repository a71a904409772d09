package remote

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/store"
)

// maxUploadBytes limits the data of one write.
const maxUploadBytes = 256 << 20

var errUploadTooLarge = fmt.Errorf("the edit is %w for the admin socket: the limit is %d MiB; make it in parts, or stop the server", store.ErrTooLarge, maxUploadBytes>>20)

// An upload is the data of a write. It waits in a temporary file, so that it takes none of
// the game's memory, and no transaction has to wait for the client.
type upload struct{ dir string } // empty if there is no data

func (u upload) path() string { return filepath.Join(u.dir, "upload") }

func (u upload) remove() {
	_ = os.RemoveAll(u.dir) // The system clears its temporary files in the end.
}

// receive reads data frames up to the end frame. The upload must be removed, even after an error.
func (u *upload) receive(conn io.Reader, limit int) (err error) {
	var file *os.File
	defer func() {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}()
	var kind byte
	var body []byte
	for {
		kind, body, err = readFrame(conn, body, maxDataBytes)
		switch limit -= len(body); {
		case err != nil || kind == endFrame:
			return err
		case kind != dataFrame:
			return fmt.Errorf("%w: it sent a frame of kind %q", errProtocol, kind)
		case limit < 0:
			return errUploadTooLarge
		case file == nil:
			if file, err = u.create(); err != nil {
				return fmt.Errorf("the server cannot store the edit: %w", err)
			}
		}
		if _, err := file.Write(body); err != nil {
			return fmt.Errorf("the server cannot store the edit: %w", err)
		}
	}
}

func (u *upload) create() (_ *os.File, err error) {
	if u.dir, err = os.MkdirTemp("", "voxeldb-"); err != nil {
		return nil, err
	}
	return os.Create(u.path())
}

// withUpload calls fn with the data.
func withUpload[T any](u upload, fn func(io.Reader) (T, error)) (result T, err error) {
	if u.dir == "" {
		return fn(io.MultiReader())
	}
	file, err := os.Open(u.path())
	if err != nil {
		return result, err
	}
	defer func() { _ = file.Close() }() // Closing an input loses nothing.
	return fn(file)
}
