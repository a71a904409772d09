package chunkstories

import (
	"fmt"
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// maxUTFBytes is the longest string that Java's writeUTF can write.
const maxUTFBytes = math.MaxUint16

// decodeUTF converts Java's modified UTF-8, in which U+0000 is two bytes and a
// character above U+FFFF is two surrogates. A surrogate without its partner
// becomes U+FFFD.
func decodeUTF(b []byte) (string, error) {
	units := make([]uint16, 0, len(b))
	follows := func(i int) bool { return i < len(b) && b[i]&0xC0 == 0x80 }
	for i := 0; i < len(b); {
		switch first := uint16(b[i]); {
		case first < utf8.RuneSelf:
			units = append(units, first)
			i++
		case first&0xE0 == 0xC0 && follows(i+1):
			units = append(units, first&0x1F<<6|uint16(b[i+1]&0x3F))
			i += 2
		case first&0xF0 == 0xE0 && follows(i+1) && follows(i+2):
			units = append(units, first<<12|uint16(b[i+1]&0x3F)<<6|uint16(b[i+2]&0x3F))
			i += 3
		default:
			return "", fmt.Errorf("byte %d, 0x%02X, is not Java's modified UTF-8", i, first)
		}
	}
	return string(utf16.Decode(units)), nil
}

// encodeUTF is the reverse of decodeUTF.
func encodeUTF(text []byte) []byte {
	b := make([]byte, 0, len(text))
	for _, u := range utf16.Encode([]rune(string(text))) {
		switch {
		case u != 0 && u < utf8.RuneSelf:
			b = append(b, byte(u))
		case u < 0x800:
			b = append(b, 0xC0|byte(u>>6), 0x80|byte(u&0x3F))
		default:
			b = append(b, 0xE0|byte(u>>12), 0x80|byte(u>>6&0x3F), 0x80|byte(u&0x3F))
		}
	}
	return b
}
