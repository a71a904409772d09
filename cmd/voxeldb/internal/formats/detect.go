package formats

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// Detect returns the format of the file, folder or zip at source.
func Detect(source string) (*Format, error) {
	what, holdsFiles, err := describe(source)
	if err != nil {
		return nil, err
	}
	var found []*Format
	for _, f := range known {
		if f.detect(source) {
			if found = append(found, f); !holdsFiles {
				break
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s %s; expected %s", source, what, list(titles(known), "or"))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s holds %s; choose one with --format", source, list(titles(found), "and"))
}

func titles(formats []*Format) (titles []string) {
	for _, f := range formats {
		titles = append(titles, f.title)
	}
	return titles
}

// describe returns what to say of source if no format matches it, and whether it is a
// folder or a zip.
func describe(source string) (what string, holdsFiles bool, err error) {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return "", false, err
	case info.IsDir():
		_, err := os.ReadDir(source)
		return "is a folder with no world in it that can be imported", true, err
	case !info.Mode().IsRegular():
		return "", false, fmt.Errorf("%s is a pipe or a device; save it to a file first", source)
	}
	head, tail, err := endsOf(source, info.Size())
	has := func(offset int, mark string) bool {
		return bytes.HasPrefix(head[min(offset, len(head)):], []byte(mark))
	}
	starts := func(mark string) bool { return has(0, mark) }
	const zipEnd = "PK\x05\x06"
	switch text := bytes.TrimLeft(head, "\uFEFF \t\r\n"); {
	case len(head) == 0:
		what = "is empty"
	case starts("PK\x03\x04") && !bytes.Contains(tail, []byte(zipEnd)):
		what = "is a zip that is damaged or cut short"
	case starts("PK\x03\x04"), starts(zipEnd):
		what, holdsFiles = "is a zip in which no world can be found (--format asks one importer why)", true
	case starts("\x1f\x8b"), starts("7z\xbc\xaf"), starts("Rar!"), starts("\xfd7zXZ"), starts("\x28\xb5\x2f\xfd"), starts("BZh"):
		what = "is compressed, but not as a zip, so unpack it first"
	case has(257, "ustar\x00"), has(257, "ustar  \x00"):
		// No format is asked, since a tar shows its files as they are, and one might match.
		err = fmt.Errorf("%s is a tar archive, not a zip, so unpack it first", source)
	case has(16, "\xed\xda\x0c\xed"): // bbolt's magic number
		what = "is already a database, and the source comes before the world"
	case bytes.HasPrefix(text, []byte("{")), bytes.HasPrefix(text, []byte("[")):
		what = `looks like JSON, but has no "blocks" object or "blockTypes" array at its top level`
	default:
		what = "is not in a known format"
	}
	return what, holdsFiles, err
}

// endsOf returns the start of a file, and as much of its end as a zip's closing
// record can take.
func endsOf(path string, size int64) (head, tail []byte, err error) {
	const headBytes, tailBytes = 512, 66 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // The file was only read, so nothing can be lost.
	if head, err = io.ReadAll(io.NewSectionReader(file, 0, headBytes)); err != nil {
		return nil, nil, err
	}
	tail, err = io.ReadAll(io.NewSectionReader(file, max(0, size-tailBytes), tailBytes))
	return head, tail, err
}
