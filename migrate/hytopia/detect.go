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

// Detect reports whether path looks like a HYTOPIA map, by its content, or is a zip or
// a folder that has one. That includes maps that are damaged, wrapped in something
// else or in an unofficial compressed form, so that [Import] can say what is wrong
// with them.
func Detect(path string) bool {
	return driver.Detect(path, func(root *source.Entry) bool {
		if !root.IsDir() {
			return looksLikeMap(context.Background(), root)
		}
		found, err := mapsIn(context.Background(), root)
		return err == nil && len(found) > 0
	})
}

func looksLikeMap(ctx context.Context, src *source.Entry) bool {
	found, err := probeMap(ctx, src)
	return err == nil && (found.mapKey || found.compressed != "" || found.containsMap || found.broken != nil && found.startsLikeMap)
}

// A probe is the result of reading a text's top level, as far as its first block.
type probe struct {
	mapKey        bool       // it has one of the format's keys, with the right kind of value
	compressed    string     // the unofficial form that it is in, if any
	broken        *textError // the error that ended the probe, if any
	startsLikeMap bool       // it starts as a map would, whether or not it is JSON
	containsMap   bool       // something like a map comes early in it, at any level
	first         byte
	empty         bool
}

func probeMap(ctx context.Context, src *source.Entry) (found probe, err error) {
	err = scan(ctx, src, func(int) {}, found.take)
	if f, ok := errors.AsType[*textError](err); ok {
		found.broken, err = f, nil
	}
	return found, err
}

// mapText matches the start of a map's types or blocks, in a JSON string too.
var mapText = regexp.MustCompile(`"blockTypes\\?"\s*:\s*\[|"blocks\\?"\s*:\s*\{(\s|\\[nrt])*\\?"-?\d+,`)

// errSeenBlock ends a probe early: a file that has a block is not in a compressed
// form.
var errSeenBlock = errors.New("seen a block")

func (v *probe) take(s *scanner) error {
	first, err := s.peek()
	if err != nil {
		v.empty = true
		return err
	}
	if bytes.HasPrefix(s.unread, []byte("HYTCHUNK")) {
		v.compressed = ".chunks.bin"
		return nil
	}
	v.startsLikeMap = (first == '{' || first == '/') &&
		(bytes.Contains(s.unread, []byte(keyTypes)) || bytes.Contains(s.unread, []byte(`"`+keyBlocks+`"`)))
	v.first, v.containsMap = first, mapText.Match(s.unread)
	s.strayComma = func(*textError) error { return nil }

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

// check returns an error if src cannot be imported, even in part.
func (v probe) check(src *source.Entry) error {
	switch {
	case v.compressed != "":
		return fmt.Errorf("%s is a HYTOPIA map in the unofficial %s form (%w); import the plain map.json that it was made from",
			src, v.compressed, errors.ErrUnsupported)
	case v.mapKey:
		return nil
	case v.empty:
		return fmt.Errorf("%s is not a HYTOPIA map: it is empty", src)
	case v.containsMap && v.wrapper() != "":
		return fmt.Errorf("%s has a HYTOPIA map inside %s; keep only the map, from its '{' to its '}'", src, v.wrapper())
	case v.broken != nil:
		return fmt.Errorf("%s: cannot be read as a HYTOPIA map: %w", v.broken.at.in(src), v.broken.err)
	}
	return fmt.Errorf("%s is not a HYTOPIA map: it has no %q object, %q array or %q object", src, keyBlocks, keyTypes, keyEntities)
}

// wrapper names what is around a map. It is empty for broken JSON and for a comment,
// where the syntax error is the better message.
func (v probe) wrapper() string {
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
