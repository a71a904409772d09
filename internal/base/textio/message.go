package textio

import (
	"strconv"
	"strings"
)

// Quote quotes s for a message, cut short if it is long.
func Quote(s string) string {
	const limit = 64
	if len(s) > limit {
		return strconv.Quote(strings.ToValidUTF8(s[:limit], "")) + "..."
	}
	return strconv.Quote(s)
}

// Plural returns the form of a regular noun that follows the number n: "chunk", "chunks" or "entities".
func Plural(n int64, noun string) string {
	if n == 1 {
		return noun
	}
	if stem, ok := strings.CutSuffix(noun, "ty"); ok {
		return stem + "ties"
	}
	return noun + "s"
}
