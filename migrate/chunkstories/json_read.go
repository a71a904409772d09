package chunkstories

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/store"
)

// maxDepth leaves a component its full depth inside the four arrays and objects
// that a record puts around it.
const maxDepth = components.MaxDepth + 4

// parseJSON reads standard JSON, and what the game adds to it: NaN, Infinity,
// raw control characters in strings, and unknown escapes, which stay as typed.
func parseJSON(text string) (value, error) {
	p := parser{text: text}
	v, err := p.value(0)
	if p.skipSpace(); err == nil && p.at < len(text) {
		err = p.unexpected("the end")
	}
	if err != nil {
		before := text[:p.at]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return value{}, fmt.Errorf("line %d, column %d: %w", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1, err)
	}
	return v, nil
}

type parser struct {
	text string
	at   int
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], " \t\r\n"))
}

// take passes over the next token if it is this one.
func (p *parser) take(token string) bool {
	p.skipSpace()
	if !strings.HasPrefix(p.text[p.at:], token) {
		return false
	}
	p.at += len(token)
	return true
}

func (p *parser) unexpected(want string) error {
	if p.at == len(p.text) {
		return fmt.Errorf("the JSON ends where %s should be", want)
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.at:])
	return fmt.Errorf("the JSON has %q where %s should be", r, want)
}

func (p *parser) value(depth int) (value, error) {
	switch {
	case p.take(`"`):
		s, err := p.string()
		return textValue(s), err
	case p.take("{"):
		return p.items(objectKind, "}", depth+1)
	case p.take("["):
		return p.items(arrayKind, "]", depth+1)
	case p.take("null"):
		return value{}, nil
	case p.take("true"):
		return value{kind: boolKind, truth: true}, nil
	case p.take("false"):
		return value{kind: boolKind}, nil
	case p.take("NaN"):
		return realValue(math.NaN()), nil
	case p.take("Infinity"):
		return realValue(math.Inf(1)), nil
	case p.take("-Infinity"):
		return realValue(math.Inf(-1)), nil
	}
	return p.number()
}

func (p *parser) number() (value, error) {
	rest := p.text[p.at:]
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789+-.eE"))]
	if digits == "" {
		return value{}, p.unexpected("a value")
	}
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		p.at += len(digits)
		return value{kind: integerKind, integer: n}, nil
	}
	// Beyond the range is an infinity, as in Java.
	f, err := strconv.ParseFloat(digits, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return value{}, fmt.Errorf("%s is not a number", textio.Quote(digits))
	}
	p.at += len(digits)
	return realValue(f), nil
}

// items reads the rest of an array or an object.
func (p *parser) items(k kind, end string, depth int) (value, error) {
	v := value{kind: k}
	if depth > maxDepth {
		return v, fmt.Errorf("%w: the JSON is over %d levels deep", store.ErrTooLarge, components.MaxDepth)
	}
	for !p.take(end) {
		if len(v.items) > 0 && !p.take(",") {
			return v, p.unexpected("',' or '" + end + "'")
		}
		if k == objectKind {
			key, err := p.key()
			if err != nil {
				return v, err
			}
			v.keys = append(v.keys, key)
		}
		item, err := p.value(depth)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	return v, nil
}

func (p *parser) key() (string, error) {
	if !p.take(`"`) {
		return "", p.unexpected("a quoted key")
	}
	key, err := p.string()
	if err == nil && !p.take(":") {
		err = p.unexpected("':'")
	}
	return key, err
}

// string reads the rest of a string.
func (p *parser) string() (string, error) {
	var s strings.Builder
	for {
		plain := strings.IndexAny(p.text[p.at:], `"\`)
		if plain < 0 {
			p.at = len(p.text)
			return "", p.unexpected("the end of a string")
		}
		s.WriteString(p.text[p.at : p.at+plain])
		p.at += plain
		if p.text[p.at] == '"' {
			p.at++
			return s.String(), nil
		}
		r, length := unescape(p.text[p.at:])
		s.WriteRune(r)
		p.at += length
	}
}

// unescape returns the character of the escape that starts s, and its length.
func unescape(s string) (r rune, length int) {
	const letters, meanings, unitLength = `"\/bfnrt`, "\"\\/\b\f\n\r\t", len(`\u0000`)
	if len(s) > 1 {
		if i := strings.IndexByte(letters, s[1]); i >= 0 {
			return rune(meanings[i]), 2
		}
	}
	unit := func(s string) (rune, bool) {
		if len(s) < unitLength || s[:2] != `\u` {
			return 0, false
		}
		n, err := strconv.ParseUint(s[2:unitLength], 16, 16)
		return rune(n), err == nil
	}
	first, ok := unit(s)
	if !ok {
		return '\\', 1
	}
	second, _ := unit(s[unitLength:])
	if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
		return pair, 2 * unitLength
	}
	return first, unitLength
}
