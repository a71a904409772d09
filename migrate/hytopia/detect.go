package hytopia

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// Detect reports whether the file at source is meant as a HYTOPIA map, by its
// content. That includes maps that are damaged or in an unofficial compressed
// form, so that [Import] gets to say what is wrong with them.
func Detect(source string) bool {
	src, err := fileSource(source)
	if err != nil {
		return false
	}
	found, err := surveyOf(context.Background(), src)
	return err == nil && (found.mapKey || found.compressed != "" || found.broken != nil && found.lookalike)
}

// A survey is what the top level of a text shows, as far as its first block.
type survey struct {
	mapKey     bool   // it has one of the format's keys, with the right kind of value
	compressed string // the unofficial form that it is in, if any
	broken     *flaw  // what ended the survey, if anything
	lookalike  bool   // it starts as a map would, whether or not it is JSON
	empty      bool
}

func surveyOf(ctx context.Context, src source) (found survey, err error) {
	err = src.scan(ctx, func(int) {}, found.take)
	if f, ok := errors.AsType[*flaw](err); ok {
		found.broken, err = f, nil
	}
	return found, err
}

// errSeenBlock ends a survey: no compressed form has a block.
var errSeenBlock = errors.New("seen a block")

func (v *survey) take(s *scanner) error {
	first, err := s.peek()
	if err != nil {
		v.empty = true
		return err
	}
	if bytes.HasPrefix(s.unread, []byte("HYTCHUNK")) {
		v.compressed = ".chunks.bin"
		return nil
	}
	v.lookalike = (first == '{' || first == '/') &&
		(bytes.Contains(s.unread, []byte(keyTypes)) || bytes.Contains(s.unread, []byte(`"`+keyBlocks+`"`)))

	var data, bounds, labelled bool
	err = s.object(func(key string, _ position) error {
		c, err := s.peek()
		if err != nil {
			return err
		}
		v.mapKey = v.mapKey || opens(key, c)
		data = data || key == "data" && c == '"'
		bounds = bounds || key == "bounds"
		switch {
		case key == keyBlocks && c == '{':
			return s.object(func(string, position) error { return errSeenBlock })
		case key == "format" && c == '"':
			label, err := s.value()
			labelled = string(label.text) == `"hytopia.worldmap.compressed"`
			return err
		}
		return s.skip()
	})
	if errors.Is(err, errSeenBlock) {
		return nil
	}
	if labelled || data && bounds {
		v.compressed = ".compressed.json"
	}
	return err
}

// opens reports whether key is one of the format's, and c starts its kind of value.
func opens(key string, c byte) bool {
	return key == keyTypes && c == '[' || (key == keyBlocks || key == keyEntities) && c == '{'
}

// refusal says why src cannot be imported, even in part. It is nil if it can.
func (v survey) refusal(src source) error {
	switch {
	case v.compressed != "":
		return fmt.Errorf("%s is a HYTOPIA map in the unofficial %s form (%w); import the plain map.json that it was made from",
			src.name, v.compressed, errors.ErrUnsupported)
	case v.mapKey:
		return nil
	case v.empty:
		return fmt.Errorf("%s is not a HYTOPIA map: it is empty", src.name)
	case v.broken != nil:
		return fmt.Errorf("%s: cannot be read as a HYTOPIA map: %w", src.place(v.broken.at), v.broken.err)
	}
	return fmt.Errorf("%s is not a HYTOPIA map: it has no %q object, %q array or %q object", src.name, keyBlocks, keyTypes, keyEntities)
}
