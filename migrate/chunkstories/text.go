package chunkstories

import (
	"iter"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// The limits of the files beside the regions.
const (
	maxTextBytes     = 1 << 20
	maxMappingsBytes = 16 << 20
)

// readFile returns a file's content. Its errors do not name the file.
func readFile(file *source.Entry, limit int64) ([]byte, error) {
	data, err := file.ReadAll(limit)
	return data, source.Cause(err)
}

// readText returns a file's text, which may still need [textio.CheckUTF8]. Latin-1
// is accepted because Java writes in the system's code page unless told otherwise.
func readText(file *source.Entry, limit int64) (text string, latin1 bool, err error) {
	data, err := readFile(file, limit)
	if err != nil {
		return "", false, err
	}
	return textio.Decode(data)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// lines yields each line of text with its number. As in Java, a line ends with LF,
// CR or CRLF. It drops a byte order mark at the start, which joined files have.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(lineEnds.Replace(text)) {
			if number++; !yield(number, strings.TrimPrefix(line, "\uFEFF")) {
				return
			}
		}
	}
}
