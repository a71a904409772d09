package chunkstories

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A dialect is a way to write JSON. The game has two readers.
type dialect uint8

const (
	// gameJSON is for records and players, whose reader knows no \u escapes.
	gameJSON dialect = iota
	// standardJSON is for the info and internal data, which Gson reads.
	standardJSON
)

func (d dialect) append(b []byte, v *value) []byte {
	switch v.kind {
	case nullKind:
		return append(b, "null"...)
	case boolKind:
		return strconv.AppendBool(b, v.truth)
	case integerKind:
		return strconv.AppendInt(b, v.integer, 10)
	case realKind:
		return appendDouble(b, v.real)
	case textKind:
		return d.appendString(b, v.text)
	}
	brackets := "[]"
	if v.kind == objectKind {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i := range v.items {
		if i > 0 {
			b = append(b, ',')
		}
		if v.kind == objectKind {
			b = append(d.appendString(b, v.keys[i]), ':')
		}
		b = d.append(b, &v.items[i])
	}
	return append(b, brackets[1])
}

func (d dialect) appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c < ' ' && d == standardJSON:
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// appendDouble writes f as Java does, except for an infinity: the game cannot
// read that word back, but rounds a number that is too large to the same value.
func appendDouble(b []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "1.0E999"...)
	case math.IsInf(f, -1):
		return append(b, "-1.0E999"...)
	}
	notation := byte('E')
	if magnitude := math.Abs(f); f == 0 || 1e-3 <= magnitude && magnitude < 1e7 {
		notation = 'f'
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, notation, -1, 64), "E")
	if b = append(b, digits...); !strings.Contains(digits, ".") {
		b = append(b, ".0"...)
	}
	if n, err := strconv.ParseInt(exponent, 10, 16); err == nil {
		b = strconv.AppendInt(append(b, 'E'), n, 10)
	}
	return b
}
