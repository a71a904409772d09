package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A Unit says what a figure counts.
type Unit uint8

// The units.
const (
	Seconds Unit = iota
	Bytes
	Count
)

// scale returns what to divide v by, and the suffix that it then has.
func (u Unit) scale(v float64) (float64, string) {
	switch {
	case u == Count:
		return 1, ""
	case u == Bytes && v >= 1e6:
		return 1e6, " MB"
	case u == Bytes && v >= 1e3:
		return 1e3, " kB"
	case u == Bytes:
		return 1, " B"
	case v >= 1:
		return 1, " s"
	case v >= 1e-3:
		return 1e-3, " ms"
	case v >= 1e-6:
		return 1e-6, " µs"
	}
	return 1e-9, " ns"
}

// Format returns a form like "1.25 ms".
func (u Unit) Format(v float64) string {
	if u == Count && v == math.Trunc(v) {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	by, suffix := u.scale(v)
	return digits(v/by) + suffix
}

// spread returns a form like "1.25 ms (1.20–1.41)".
func (u Unit) spread(s Series) string {
	by, _ := u.scale(s.Median())
	low, high := digits(slices.Min(s.Samples)/by), digits(slices.Max(s.Samples)/by)
	if low == high {
		return u.Format(s.Median())
	}
	return fmt.Sprintf("%s (%s–%s)", u.Format(s.Median()), low, high)
}

// digits gives three significant ones, and never an exponent.
func digits(v float64) string {
	if v == 0 {
		return "0"
	}
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(v)))), 64)
}
