// Package formats recognises other systems' worlds and chooses their importer.
package formats

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
)

// A Format is a kind of world that can be imported.
type Format struct {
	Title  string // what a source is, as in "a HYTOPIA map.json"
	Import func(ctx context.Context, source, world string, opts *migrate.ImportOptions) (*migrate.Report, error)

	detect func(source string) bool
}

// known is in the order of asking.
var known = []Format{
	{"a HYTOPIA map.json", hytopia.Import, hytopia.Detect},
}

// Titles lists what can be imported, for a sentence.
func Titles() string {
	var titles []string
	for _, f := range known {
		titles = append(titles, f.Title)
	}
	return strings.Join(titles, ", or ")
}

// Detect returns the format of the file or folder at source.
func Detect(source string) (Format, error) {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return Format{}, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return Format{}, fmt.Errorf("%s is a pipe or a device; save it to a file first", source)
	}
	for _, f := range known {
		if f.detect(source) {
			return f, nil
		}
	}
	what := "is a folder with no world in it that can be imported"
	if !info.IsDir() {
		if what, err = describe(source); err != nil {
			return Format{}, err
		}
	}
	return Format{}, fmt.Errorf("%s %s; expected %s", source, what, Titles())
}

// describe says what it can about a file that no importer wants.
func describe(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	head, err := io.ReadAll(io.LimitReader(file, 20))
	switch head := string(head); {
	case head == "":
		return "is empty", err
	case strings.HasPrefix(head, "\x1f\x8b"), strings.HasPrefix(head, "PK\x03\x04"):
		return "is compressed, so unpack it first", err
	case strings.HasSuffix(head, "\xed\xda\x0c\xed"): // bbolt's mark
		return "is already a database, and the source comes before the world", err
	}
	return "is not in a known format", err
}
