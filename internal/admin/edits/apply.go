// Package edits reads changes to a world as people write them: positions, block
// names, and batches with one JSON object on each line. docs/cli.md describes
// the batches.
package edits

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/store"
)

// maxLineBytes leaves room for the largest value, which is longer as JSON.
const maxLineBytes = 4 * components.MaxValueBytes

// Apply makes the edits of a batch in tx, in order, and returns their number. A line
// that names no dimension is in that of tx. An error names the line. It leaves the
// earlier lines in tx, which must roll back.
func Apply(ctx context.Context, tx *store.Tx, batch io.Reader) (count int, err error) {
	table, err := tx.BlockTable()
	if err != nil {
		return 0, err
	}
	e := editor{tx, table}
	lines := bufio.NewScanner(textio.NewReader(batch))
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	lines.Split(scanLine)
	number := 1
	for ; lines.Scan(); number++ {
		// A failed read can leave half a line, so report the read error before any syntax error.
		if err := cmp.Or(ctx.Err(), lines.Err()); err != nil {
			return 0, err
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))) // Concatenated files can have a byte order mark on any line.
		if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		if err = checkSyntax(line); err == nil {
			err = e.apply(line)
		}
		if err != nil {
			return 0, fmt.Errorf("line %d: %w", number, err)
		}
		count++
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("line %d is %w: the limit is %d MiB", number, store.ErrTooLarge, maxLineBytes>>20)
	}
	return count, lines.Err()
}

// scanLine is a [bufio.SplitFunc] for lines that end in LF, CRLF or CR.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr+1 < end {
		return cr + 1, data[:cr], nil
	}
	if end < len(data) || atEOF && end > 0 {
		return min(end+1, len(data)), data[:end], nil
	}
	return 0, nil, nil
}

func checkSyntax(line []byte) error {
	const form = `each line must be one whole JSON object, like {"at":[1,2,3],"block":"stone"}`
	switch {
	case !utf8.Valid(line):
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	case line[0] == '[':
		return errors.New("found an array, but " + form + `; jq -c '.[]' converts one`)
	case line[0] != '{':
		return fmt.Errorf("found %s, but %s", textio.Quote(string(line)), form)
	case !json.Valid(line):
		return fmt.Errorf("%w; %s", json.Unmarshal(line, new(json.RawMessage)), form)
	}
	return nil
}
