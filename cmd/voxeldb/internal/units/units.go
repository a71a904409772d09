// Package units reads times, durations and sizes as people type them.
package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var (
	amountPattern = regexp.MustCompile(`^\s*(\d+(?:\.\d+)?)\s*([a-z]*)`)

	durationUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
	sizeUnits = map[string]float64{
		"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	}

	errDuration = errors.New("expected a length of time like 90m, 2h, 1h30m, 30d or 4w")
)

// cutAmount takes a number and the letters after it from the start of text.
func cutAmount(text string) (number float64, unit, rest string, found bool) {
	match := amountPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, "", text, false
	}
	number, err := strconv.ParseFloat(match[1], 64)
	return number, match[2], strings.TrimSpace(text[len(match[0]):]), err == nil
}

// Duration reads a length of time like "2h", "1d12h" or "3 days". A day is 24 hours.
func Duration(text string) (time.Duration, error) {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "0" {
		return 0, nil
	}
	for total := 0.0; ; {
		number, name, rest, found := cutAmount(text)
		if len(name) > len("ms") {
			name = strings.TrimSuffix(name, "s")
		}
		unit, known := durationUnits[name]
		switch total += number * float64(unit); {
		case !found || !known:
			return 0, errDuration
		case total >= math.MaxInt64:
			return 0, errors.New("it is longer than the limit of 290 years")
		case rest == "":
			return time.Duration(total), nil
		}
		text = rest
	}
}

// FormatDuration writes whole seconds as [Duration] reads them, like "1d12h".
func FormatDuration(d time.Duration) string {
	var text strings.Builder
	for _, name := range []string{"d", "h", "m", "s"} {
		if unit := durationUnits[name]; d >= unit || name == "s" && text.Len() == 0 {
			fmt.Fprintf(&text, "%d%s", d/unit, name)
			d %= unit
		}
	}
	return text.String()
}

// Size reads a number of bytes like "2GB", which is 2×10⁹, or "2GiB" or "2G", which are 2×2³⁰.
func Size(text string) (int64, error) {
	number, name, rest, found := cutAmount(strings.ToLower(text))
	unit, known := sizeUnits[name]
	if !found || !known || rest != "" || number*unit >= math.MaxInt64 {
		return 0, errors.New("expected a size like 500MB, 2GB or 2GiB")
	}
	return int64(number * unit), nil
}

// Time reads a date, a date and a time, a time of now's day, or how long before now it was.
// It is in the zone of now, unless it gives an offset, "Z" or "UTC".
func Time(text string, now time.Time) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if ago, err := Duration(strings.TrimSuffix(text, " AGO")); err == nil || text == "NOW" {
		return now.Add(-ago), nil
	}
	zone := now.Location()
	if local, found := strings.CutSuffix(text, "UTC"); found {
		text, zone = strings.TrimSpace(local), time.UTC
	}
	for _, text := range []string{strings.Replace(text, "T", " ", 1), now.In(zone).Format(time.DateOnly) + " " + text} {
		for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
			for _, offset := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
				// After a date alone, "-05:00" is more likely a mistyped time than an offset.
				if t, err := time.ParseInLocation(layout+offset, text, zone); err == nil && (offset == "" || layout != time.DateOnly) {
					return t, nil
				}
			}
		}
	}
	return time.Time{}, errors.New(`expected a time like 2h, 3d, 2026-12-24, "2026-12-24 18:30" or 2026-12-24T18:30:00Z`)
}
