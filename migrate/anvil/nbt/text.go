package nbt

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Java's modified UTF-8 differs in two ways: NUL takes two bytes, and a character
// beyond 16 bits is a pair of surrogates of three bytes each.
const modifiedNUL = "\xc0\x80"

func fromModified(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		if strings.HasPrefix(s, modifiedNUL) {
			out, s = append(out, 0), s[2:]
		} else if r := utf16.DecodeRune(surrogate(s, 0), surrogate(s, 3)); r != utf8.RuneError {
			out, s = utf8.AppendRune(out, r), s[6:]
		} else {
			out, s = append(out, s[0]), s[1:]
		}
	}
	return string(out)
}

// surrogate returns the surrogate that starts at s[i], or 0.
func surrogate(s string, i int) rune {
	if len(s) < i+3 || s[i] != 0xed || s[i+1]&0xe0 != 0xa0 || s[i+2]&0xc0 != 0x80 {
		return 0
	}
	return 0xd000 | rune(s[i+1]&0x3f)<<6 | rune(s[i+2]&0x3f)
}

func appendModified(dst []byte, s string) []byte {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == 0:
			dst = append(dst, modifiedNUL...)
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
