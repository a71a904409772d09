// Package mutf8 converts Java's modified UTF-8. It differs from UTF-8 in two ways:
// NUL takes two bytes, and a character above U+FFFF is a pair of surrogates of
// three bytes each.
package mutf8

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	encodedNUL = "\xc0\x80"
	pairBytes  = 6
)

// Decode converts s to UTF-8, and refuses what Java's readUTF refuses. An unpaired
// surrogate becomes U+FFFD.
func Decode(s string) (string, error) {
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); {
		r, size := decodeRune(s[i:])
		if size == 0 {
			return "", fmt.Errorf("byte %d, 0x%02X, is not Java's modified UTF-8", i, s[i])
		}
		out, i = utf8.AppendRune(out, r), i+size
	}
	return string(out), nil
}

// DecodeLenient converts s to UTF-8, but keeps unpaired surrogates and malformed
// bytes as they are, so that [Append] restores them.
func DecodeLenient(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		if r, size := decodeRune(s); size == pairBytes || strings.HasPrefix(s, encodedNUL) {
			out, s = utf8.AppendRune(out, r), s[size:]
		} else {
			out, s = append(out, s[0]), s[1:]
		}
	}
	return string(out)
}

// decodeRune returns the first character of s and its size, which is 0 if s is malformed.
func decodeRune(s string) (r rune, size int) {
	if r, size = decodeUnit(s); utf16.IsSurrogate(r) {
		low, _ := decodeUnit(s[size:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, pairBytes
		}
	}
	return r, size
}

// decodeUnit is decodeRune for one UTF-16 code unit.
func decodeUnit(s string) (unit rune, size int) {
	continues := func(i int) bool { return i < len(s) && s[i]&0xc0 == 0x80 }
	switch {
	case s != "" && s[0] < utf8.RuneSelf:
		return rune(s[0]), 1
	case continues(1) && s[0]&0xe0 == 0xc0:
		return rune(s[0]&0x1f)<<6 | rune(s[1]&0x3f), 2
	case continues(1) && continues(2) && s[0]&0xf0 == 0xe0:
		return rune(s[0]&0x0f)<<12 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f), 3
	}
	return 0, 0
}

// Append appends s to dst in modified UTF-8. Bytes that are not UTF-8 are copied.
func Append(dst []byte, s string) []byte {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == 0:
			dst = append(dst, encodedNUL...)
		case size == utf8.UTFMax:
			high, low := utf16.EncodeRune(r)
			for _, half := range []rune{high, low} {
				dst = append(dst, 0xed, 0x80|byte(half>>6)&0x3f, 0x80|byte(half)&0x3f)
			}
		default:
			dst = append(dst, s[:size]...)
		}
		s = s[size:]
	}
	return dst
}
