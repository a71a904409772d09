package hytopia

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// A position is a place in a text. Both count from 1, and a column is a character.
type position struct{ line, column int64 }

func (p *position) advance(text []byte) {
	for _, c := range text {
		if c == '\n' {
			p.line, p.column = p.line+1, 1
		} else if utf8.RuneStart(c) {
			p.column++
		}
	}
}

// A textError is something wrong with the text, as opposed to a failure to read it.
type textError struct {
	at  position
	err error
}

func (f *textError) Error() string { return f.err.Error() }
func (f *textError) Unwrap() error { return f.err }

var errCutShort = errors.New("the file ends in the middle of the JSON; it may have been cut short")

// A scanner splits a stream of JSON into members and elements, and leaves what
// is inside those to encoding/json. A json.Decoder would buffer a value of any
// size, and can neither name a line nor go on after a bad value.
//
// After an error from any method, the scanner cannot be used again.
type scanner struct {
	r      *bufio.Reader
	unread []byte   // taken from r, and valid until the next fill
	at     position // of unread[0]
	text   []byte   // the buffer that holds the last value

	// strayComma is called for a comma before a closing bracket. If it returns nil, the
	// scan goes on.
	strayComma func(*textError) error
}

func newScanner(r io.Reader) *scanner {
	return &scanner{r: bufio.NewReaderSize(r, 64<<10), at: position{1, 1}, strayComma: func(f *textError) error { return f }}
}

// fill reads more input if s.unread is empty.
func (s *scanner) fill() error {
	if len(s.unread) > 0 {
		return nil
	}
	if _, err := s.r.Peek(1); err == io.EOF {
		return &textError{s.at, errCutShort}
	} else if err != nil {
		return err
	}
	s.unread, _ = s.r.Peek(s.r.Buffered())
	_, err := s.r.Discard(len(s.unread))
	return err
}

func (s *scanner) consume(n int) {
	s.at.advance(s.unread[:n])
	s.unread = s.unread[n:]
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek skips white space and returns the next byte.
func (s *scanner) peek() (byte, error) {
	for {
		if err := s.fill(); err != nil {
			return 0, err
		}
		for i, c := range s.unread {
			if !isSpace(c) {
				s.consume(i)
				return c, nil
			}
		}
		s.consume(len(s.unread))
	}
}

// accept consumes c if it comes next.
func (s *scanner) accept(c byte) (bool, error) {
	next, err := s.peek()
	if err != nil || next != c {
		return false, err
	}
	s.consume(1)
	return true, nil
}

func (s *scanner) expect(c byte, want string) error {
	if found, err := s.accept(c); found || err != nil {
		return err
	}
	return s.unexpected(want)
}

// unexpected returns the error for the byte that was just peeked.
func (s *scanner) unexpected(want string) error {
	r, _ := utf8.DecodeRune(s.unread)
	found := fmt.Sprintf("%q", r)
	switch r {
	case '/':
		found = "a comment, which JSON does not allow"
	case utf8.RuneError:
		found = fmt.Sprintf("byte %#02x", s.unread[0])
	}
	return &textError{s.at, fmt.Errorf("want %s, found %s", want, found)}
}

// end checks that only white space is left.
func (s *scanner) end() error {
	_, err := s.peek()
	switch {
	case err == nil:
		return s.unexpected("the end of the file")
	case errors.Is(err, errCutShort):
		return nil
	}
	return err
}

// array calls element before each element of an array, which it must consume.
func (s *scanner) array(element func() error) error { return s.list('[', ']', element) }

// object calls member before each value of an object, which it must consume. The
// position is the key's.
func (s *scanner) object(member func(key string, at position) error) error {
	return s.list('{', '}', func() error {
		key, at, err := s.key()
		if err == nil {
			err = s.expect(':', "':'")
		}
		if err != nil {
			return err
		}
		return member(key, at)
	})
}

func (s *scanner) list(opening, closing byte, item func() error) error {
	if err := s.expect(opening, fmt.Sprintf("%q", opening)); err != nil {
		return err
	}
	separator := fmt.Sprintf("',' or %q", closing)
	for first := true; ; first = false {
		if done, err := s.accept(closing); done || err != nil {
			return err
		}
		if !first {
			comma := s.at
			if err := s.expect(',', separator); err != nil {
				return err
			}
			if done, err := s.accept(closing); err != nil {
				return err
			} else if done {
				return s.strayComma(&textError{comma, fmt.Errorf("JSON does not allow a comma before %q", closing)})
			}
		}
		if err := item(); err != nil {
			return err
		}
	}
}

// key consumes an object's key. The caller must have called peek.
func (s *scanner) key() (key string, at position, err error) {
	if s.unread[0] != '"' {
		return "", at, s.unexpected("a key in double quotes")
	}
	v, err := s.value()
	if err != nil {
		return "", at, err
	}
	if isPlain(v.text) {
		return string(v.text[1 : len(v.text)-1]), v.at, nil
	}
	if err := v.check(); err != nil {
		return "", at, err
	}
	var unescaped string
	err = json.Unmarshal(v.text, &unescaped)
	return unescaped, v.at, err
}

// isPlain reports whether a JSON string is ASCII with nothing to unescape.
func isPlain(quoted []byte) bool {
	for _, c := range quoted {
		if c < ' ' || c == '\\' || c >= utf8.RuneSelf {
			return false
		}
	}
	return len(quoted) > 0
}

// value consumes the next value, whose text is valid until the next call.
func (s *scanner) value() (value, error) { return s.take(maxValueBytes) }

// skip consumes the next value, in constant memory.
func (s *scanner) skip() error {
	_, err := s.take(0)
	return err
}

func (s *scanner) take(limit int) (value, error) {
	switch c, err := s.peek(); {
	case err != nil:
		return value{}, err
	case c == ',' || c == ':' || c == '}' || c == ']' || c == '/':
		return value{}, s.unexpected("a value")
	}
	v := value{at: s.at}
	s.text = s.text[:0]
	var e extent
	for fits := true; !e.done; {
		if err := s.fill(); err != nil {
			return value{}, err
		}
		n := e.measure(s.unread)
		if fits = fits && len(s.text)+n <= limit; fits {
			s.text = append(s.text, s.unread[:n]...)
		} else {
			s.text = s.text[:0]
		}
		s.consume(n)
	}
	if e.quoted {
		return value{}, &textError{s.at, errors.New("the line ends inside a string")}
	}
	v.text, v.depth = s.text, e.deepest
	return v, nil
}

// An extent finds the end of a value by its quotes and brackets alone.
type extent struct {
	depth, deepest        int64
	quoted, escaped, done bool
}

// measure returns how much of text, the next piece of input, is in the value.
func (e *extent) measure(text []byte) int {
	for i, c := range text {
		switch {
		case e.escaped:
			e.escaped = false
		case e.quoted && c == '\n', !e.quoted && e.depth == 0 && (isSpace(c) || c == ',' || c == '}' || c == ']' || c == '/'):
			e.done = true
			return i
		case c == '"':
			e.quoted = !e.quoted
			e.done = !e.quoted && e.depth == 0
		case e.quoted:
			e.escaped = c == '\\'
		case c == '{' || c == '[':
			e.depth++
			e.deepest = max(e.deepest, e.depth)
		case c == '}' || c == ']':
			e.depth--
			e.done = e.depth == 0
		}
		if e.done {
			return i + 1
		}
	}
	return len(text)
}
