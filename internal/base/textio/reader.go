// Package textio reads text as people's editors, shells and scripts save it, and words it in messages.
package textio

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const mark = "\uFEFF" // the byte order mark, in UTF-8

// NewReader returns the text of r as UTF-8, without a byte order mark. The text
// may be UTF-8, UTF-16 or UTF-32; without a mark it must start with an ASCII
// character, as JSON does.
//
// Malformed UTF-16 and UTF-32 become U+FFFD. Anything else is passed on as it is,
// so the caller must use [CheckUTF8] on what it reads, and say where a bad byte is.
func NewReader(r io.Reader) io.Reader { return &reader{source: r} }

// Decode is [NewReader] for a whole file that may also be Latin-1. A file is taken
// for Latin-1 only if it has no byte order mark and is not valid Unicode. In one
// that has a UTF-8 mark, a bad byte is left for [CheckUTF8] to find.
func Decode(data []byte) (text string, latin1 bool, err error) {
	decoded, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	if latin1 = err == nil && !utf8.Valid(decoded) && !bytes.HasPrefix(data, []byte(mark)); latin1 {
		decoded, err = charmap.ISO8859_1.NewDecoder().Bytes(data)
	}
	return string(decoded), latin1, err
}

// CheckUTF8 returns an error for the first byte of text that is not UTF-8, and
// that byte's offset.
func CheckUTF8(text string) (offset int, err error) {
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			return i, fmt.Errorf("byte %#02x is not UTF-8; save the file as UTF-8", text[i])
		}
	}
	return 0, nil
}

// A reader chooses the encoding in its first Read, so that NewReader never blocks.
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
