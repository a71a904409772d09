package chunkstories

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// The limits of the files beside the regions.
const (
	maxTextBytes     = 1 << 20
	maxMappingsBytes = 16 << 20
)

// readFile returns errors that leave it to the caller to name the file.
func readFile(file source.Entry, limit int64) ([]byte, error) {
	data, err := file.ReadAll(limit)
	return data, source.Cause(err)
}

// readText returns a file as UTF-8. One that is no kind of Unicode is read as
// Latin-1, since Java writes in the system's code page unless told otherwise.
func readText(file source.Entry, limit int64) (text string, latin1 bool, err error) {
	data, err := readFile(file, limit)
	if err == nil {
		data, err = io.ReadAll(textio.NewReader(bytes.NewReader(data)))
	}
	if err != nil || utf8.Valid(data) {
		return string(data), false, err
	}
	var converted []byte
	for _, b := range data {
		converted = utf8.AppendRune(converted, rune(b))
	}
	return string(converted), true, nil
}
