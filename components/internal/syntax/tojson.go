package syntax

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"
)

// ToJSON returns the JSON form of the valid value b.
func ToJSON(b []byte) []byte {
	out, _ := appendJSON(make([]byte, 0, 2*len(b)), b)
	return out
}

// appendJSON appends the JSON form of the first value of b, and returns the rest of b.
func appendJSON(dst, b []byte) (out, rest []byte) {
	t, rest := Next(b)
	switch t.Kind {
	case Array:
		dst = append(dst, '[')
		for i := range t.Bits {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst, rest = appendJSON(dst, rest)
		}
		return append(dst, ']'), rest
	case Map:
		dst = append(dst, '{')
		for i := range t.Bits {
			if i > 0 {
				dst = append(dst, ',')
			}
			var key []byte
			key, rest = Split(rest)
			dst, rest = appendJSON(append(appendJSONKey(dst, key), ':'), rest)
		}
		return append(dst, '}'), rest
	}
	return appendJSONScalar(dst, t), rest
}

func appendJSONKey(dst, key []byte) []byte {
	t, _ := Next(key)
	if t.Kind == Array || t.Kind == Map {
		// Quoting the key's JSON instead would double the escapes at each level of keys within keys.
		return appendBase64(dst, key)
	}
	out := appendJSONScalar(dst, t)
	if text := out[len(dst):]; text[0] != '"' {
		return appendJSONString(dst, bytes.Clone(text))
	}
	return out
}

func appendJSONScalar(dst []byte, t Token) []byte {
	switch t.Kind {
	case Bool:
		return strconv.AppendBool(dst, t.Bits != 0)
	case Uint:
		return strconv.AppendUint(dst, t.Bits, 10)
	case Negative:
		return strconv.AppendInt(dst, int64(t.Bits), 10)
	case Float32:
		return appendJSONFloat(dst, t.Float(), 32)
	case Float64:
		return appendJSONFloat(dst, t.Float(), 64)
	case String:
		return appendJSONString(dst, t.Data)
	case Binary:
		return appendBase64(dst, t.Data)
	case Ext:
		if when, ok := t.Time(); ok && when.Year() >= 0 && when.Year() <= 9999 {
			return append(when.AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
		}
		dst = fmt.Appendf(dst, `{"ext":%d,"data":`, int8(t.Bits))
		return append(appendBase64(dst, t.Data), '}')
	}
	return append(dst, "null"...)
}

func appendJSONFloat(dst []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, `"NaN"`...)
	case math.IsInf(f, +1):
		return append(dst, `"Infinity"`...)
	case math.IsInf(f, -1):
		return append(dst, `"-Infinity"`...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, bitSize), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
}

func appendJSONString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for _, r := range string(s) {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r < ' ':
			const hex = "0123456789abcdef"
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

func appendBase64(dst, b []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), b), '"')
}
