package textio_test

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/voxeldb/voxeldb/internal/base/textio"
)

func encode[T any](order binary.ByteOrder, units []T) string {
	data, _ := binary.Append(nil, order, units)
	return string(data)
}

var encodings = map[string]func(string) string{
	"UTF-8":    func(s string) string { return s },
	"UTF-16LE": func(s string) string { return encode(binary.LittleEndian, utf16.Encode([]rune(s))) },
	"UTF-16BE": func(s string) string { return encode(binary.BigEndian, utf16.Encode([]rune(s))) },
	"UTF-32LE": func(s string) string { return encode(binary.LittleEndian, []rune(s)) },
	"UTF-32BE": func(s string) string { return encode(binary.BigEndian, []rune(s)) },
}

func TestReaderYieldsUTF8FromEveryEncoding(t *testing.T) {
	texts := []string{"", "7", "{}", "\r\n{\"é\uFEFF\": \"石🧱\"}", strings.Repeat("a🧱", 3000)}
	for name, encode := range encodings {
		for _, mark := range []string{"", "\uFEFF", "\uFEFF\uFEFF"} {
			for _, text := range texts {
				got, err := io.ReadAll(textio.NewReader(iotest.OneByteReader(strings.NewReader(encode(mark + text)))))
				if err != nil || string(got) != text {
					t.Errorf("%s, mark %q: got %.40q, %v; want %.40q", name, mark, got, err, text)
				}
			}
		}
	}
}

func TestReaderLeavesOtherBytesForTheCallerToName(t *testing.T) {
	for _, text := range []string{"caf\xe9", "\xef\xbb", "\x00\x00\x00\x00\x00"} {
		if got, err := io.ReadAll(textio.NewReader(strings.NewReader(text))); err != nil || string(got) != text {
			t.Errorf("got %q, %v; want %q", got, err, text)
		}
	}
}

func TestReaderPassesOnReadErrors(t *testing.T) {
	failure := errors.New("disk on fire")
	for _, before := range []string{"", "{", "\xff\xfe{\x00", "{} and more"} {
		r := io.MultiReader(strings.NewReader(before), iotest.ErrReader(failure))
		if _, err := io.ReadAll(textio.NewReader(r)); !errors.Is(err, failure) {
			t.Errorf("after %q: got %v", before, err)
		}
	}
}

var wholeNumbers = map[string]int64{
	"7": 7, "   7": 7, "\t+7\r\n": 7, "007": 7, "7.0": 7, "7.": 7, ".7e1": 7, "-7.000": -7, "700e-2": 7,
	"1e2": 100, "1E+2": 100, "-0": 0, "-0.0": 0, "0e99999999999999999999": 0,
	"9007199254740993.0":       1<<53 + 1,
	"9.223372036854775807e18":  math.MaxInt64,
	"-9223372036854775808.000": math.MinInt64,
}

func TestIntAcceptsWholeNumbersExactly(t *testing.T) {
	for text, want := range wholeNumbers {
		if got, err := textio.Int(text); got != want || err != nil {
			t.Errorf("Int(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestIntRefusesTheRestByName(t *testing.T) {
	for cause, texts := range map[string][]string{
		"is not a whole number":   {"7.5", "1e-1", "7.00000000000000000001", "1e-99999999999999999999"},
		"is not a number":         {"", " ", "NaN", "Infinity", "0x10", "1_000", "1e", "e1", ".", "--1", "1 2", "1.2.3", "1e1.0"},
		"does not fit in 64 bits": {"9223372036854775808", "-9223372036854775809", "1e19", "1e99999999999999999999"},
	} {
		for _, text := range texts {
			want := `"` + text + `" ` + cause
			if n, err := textio.Int(text); n != 0 || err == nil || err.Error() != want {
				t.Errorf("Int(%q) = %d, %v; want the error %s", text, n, err, want)
			}
		}
	}
}

func TestQuoteCutsLongTextBetweenCharacters(t *testing.T) {
	if got, want := textio.Quote(strings.Repeat("石", 1000)), `"`+strings.Repeat("石", 21)+`"...`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzIntAgreesWithExactArithmetic(f *testing.F) {
	for text := range wholeNumbers {
		f.Add(text)
	}
	modest := regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := textio.Int(text)
		if !modest.MatchString(text) {
			return
		}
		want, _ := new(big.Rat).SetString(text)
		if whole := want.IsInt() && want.Num().IsInt64(); whole != (err == nil) || whole && got != want.Num().Int64() {
			t.Errorf("Int(%q) = %d, %v; its value is %v", text, got, err, want)
		}
	})
}
