package textio

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrFraction is the error of [Int] for a number that is not whole.
var ErrFraction = errors.New("is not a whole number")

var (
	errSyntax = errors.New("is not a number")
	errRange  = errors.New("does not fit in 64 bits")
)

// Int returns the whole number that s spells in decimal: "7", " 7", "+7", "7.0"
// or "0.7e1". It never rounds. Its errors quote s.
func Int(s string) (int64, error) {
	text := strings.TrimSpace(s)
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		n, err = decimal(text)
	}
	if err != nil {
		return 0, fmt.Errorf("%s %w", Quote(s), err)
	}
	return n, nil
}

// decimal parses a number that has a fraction or an exponent. It works on the digits,
// since a float64 would round and a big.Rat would expand any exponent.
func decimal(text string) (int64, error) {
	sign, text := cutSign(text)
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	_, power := cutSign(exponent)
	if !isDigits(whole+fraction) || scaled && !isDigits(power) {
		return 0, errSyntax
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return 0, nil
	}
	// ParseInt gives 0 for no exponent. It clamps a huge one, which still leads to the
	// right error.
	zeros, _ := strconv.ParseInt(exponent, 10, 48)
	zeros += int64(len(digits) - len(significant) - len(fraction))
	const maxDigits = 19
	switch {
	case zeros < 0:
		return 0, ErrFraction
	case zeros+int64(len(significant)) > maxDigits:
		return 0, errRange
	}
	n, err := strconv.ParseInt(sign+significant+strings.Repeat("0", int(zeros)), 10, 64)
	if err != nil {
		return 0, errRange
	}
	return n, nil
}

func cutSign(s string) (sign, rest string) {
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		return s[:1], s[1:]
	}
	return "", s
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
