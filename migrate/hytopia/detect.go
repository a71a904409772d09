package hytopia

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// Detect reports whether path is meant as a HYTOPIA map, by its content, or is a
// zip or a folder that has one. That includes maps that are damaged, wrapped in
// something else or in an unofficial compressed form, so that [Import] gets to
// say what is wrong with them.
func Detect(path string) bool {
	return driver.Detect(path, func(root source.Entry) bool {
		if !root.IsDir() {
			return mapFile{Entry: root}.meantAsMap(context.Background())
		}
		found, err := mapsIn(context.Background(), root)
		return err == nil && len(found) > 0
	})
}

func (src mapFile) meantAsMap(ctx context.Context) bool {
	found, err := surveyOf(ctx, src)
	return err == nil && (found.mapKey || found.compressed != "" || found.inside || found.broken != nil && found.lookalike)
}

// A survey is what the top level of a text shows, as far as its first block.
type survey struct {
	mapKey     bool   // it has one of the format's keys, with the right kind of value
	compressed string // the unofficial form that it is in, if any
	broken     *flaw  // what ended the survey, if anything
	lookalike  bool   // it starts as a map would, whether or not it is JSON
	inside     bool   // something like a map comes early in it, at any level
	first      byte
	empty      bool
}

func surveyOf(ctx context.Context, src mapFile) (found survey, err error) {
	err = src.scan(ctx, func(int) {}, found.take)
	if f, ok := errors.AsType[*flaw](err); ok {
		found.broken, err = f, nil
	}
	return found, err
}

// mapText matches the start of a map's types or blocks, in a JSON string too.
var mapText = regexp.MustCompile(`"blockTypes\\?"\s*:\s*\[|"blocks\\?"\s*:\s*\{(\s|\\[nrt])*\\?"-?\d+,`)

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
	v.first, v.inside = first, mapText.Match(s.unread)
	s.strayComma = func(*flaw) error { return nil }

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
func (v survey) refusal(src mapFile) error {
	switch {
	case v.compressed != "":
		return fmt.Errorf("%s is a HYTOPIA map in the unofficial %s form (%w); import the plain map.json that it was made from",
			src, v.compressed, errors.ErrUnsupported)
	case v.mapKey:
		return nil
	case v.empty:
		return fmt.Errorf("%s is not a HYTOPIA map: it is empty", src)
	case v.inside && v.wrapper() != "":
		return fmt.Errorf("%s has a HYTOPIA map inside %s; keep only the map, from its '{' to its '}'", src, v.wrapper())
	case v.broken != nil:
		return fmt.Errorf("%s: cannot be read as a HYTOPIA map: %w", src.place(v.broken.at), v.broken.err)
	}
	return fmt.Errorf("%s is not a HYTOPIA map: it has no %q object, %q array or %q object", src, keyBlocks, keyTypes, keyEntities)
}

// wrapper names what is around a map. It is empty for broken JSON and for a
// comment, whose flaws say more.
func (v survey) wrapper() string {
	switch {
	case v.first == '`' || v.first == '~':
		return "a Markdown code fence"
	case v.first == '[':
		return "a JSON array"
	case v.first == '"':
		return "a JSON string"
	case v.first == '{' && v.broken == nil:
		return "another JSON object"
	case v.first == '{' || v.first == '/':
		return ""
	}
	return "other text"
}
