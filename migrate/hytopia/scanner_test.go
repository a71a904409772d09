package hytopia

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/store"
)

// walk checks the next value, descending so many levels into it.
func walk(s *scanner, levels int) error {
	switch c, err := s.peek(); {
	case err != nil:
		return err
	case levels > 0 && c == '{':
		return s.object(func(string, position) error { return walk(s, levels-1) })
	case levels > 0 && c == '[':
		return s.array(func() error { return walk(s, levels-1) })
	}
	v, err := s.value()
	if err != nil {
		return err
	}
	return v.check()
}

func FuzzScannerAgreesWithEncodingJSON(f *testing.F) {
	for _, text := range []string{`{"a":[1,{"b":"\"}\\"},[[]]],"\u00e9é":null}`, `[1,]`, `{"a" 1}`, `[[[{]}]]`, `[1"a"]`, `-0.5e3`, "\"\\\n\""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text += "\n" // a literal at the very end counts as cut short
		s := newScanner(iotest.OneByteReader(strings.NewReader(text)))
		err := walk(s, 2)
		if err == nil {
			err = s.end()
		}
		if valid := json.Valid([]byte(text)) && utf8.ValidString(text); valid != (err == nil) && !errors.Is(err, store.ErrTooLarge) {
			t.Errorf("%q: valid is %v, but the error is %v", text, valid, err)
		}
	})
}
