// Package textio reads text as people's editors, shells and scripts save it.
package textio

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// NewReader returns the text of r as UTF-8, without a byte order mark. The text
// may be UTF-8, UTF-16 or UTF-32; without a mark it must start with an ASCII
// character, as JSON does.
//
// Malformed UTF-16 and UTF-32 become U+FFFD. Anything else is passed on as it is,
// so that the caller can say where it stops being UTF-8.
func NewReader(r io.Reader) io.Reader { return &reader{source: r} }

// A reader puts off choosing the encoding until the first Read, which may block.
type reader struct {
	source io.Reader
	text   io.Reader
	err    error
}

func (r *reader) Read(p []byte) (int, error) {
	if r.text == nil && r.err == nil {
		r.text, r.err = decode(r.source)
	}
	if r.err != nil {
		return 0, r.err
	}
	return r.text.Read(p)
}

func decode(source io.Reader) (io.Reader, error) {
	text := bufio.NewReader(source)
	head, err := text.Peek(4)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if wide := wideEncoding(head); wide != nil {
		text = bufio.NewReader(wide.NewDecoder().Reader(text))
	}
	// Converting a file that has a mark often gives it a second.
	const mark = "\uFEFF"
	for {
		head, err := text.Peek(len(mark))
		if err != nil && err != io.EOF {
			return nil, err
		}
		if string(head) != mark {
			return text, nil
		}
		_, _ = text.Discard(len(mark)) // buffered, so it cannot fail
	}
}

// wideEncoding returns the encoding of a text that starts with head, or nil for UTF-8.
func wideEncoding(head []byte) encoding.Encoding {
	if len(head) < 2 {
		return nil
	}
	zeros := []byte{0, 0}
	little := bytes.HasPrefix(head, []byte{0xFF, 0xFE}) || head[0] != 0 && head[1] == 0
	switch {
	case little && bytes.Equal(head[2:], zeros):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case little:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(head) == 4 && bytes.HasPrefix(head, zeros) && head[3] != 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}) || head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
