package chunkstories

import (
	"math"
	"testing"
)

func TestDoublesAreWrittenAsJavaWritesThem(t *testing.T) {
	for want, f := range map[string]float64{
		"5.0": 5, "-0.0": math.Copysign(0, -1), "0.001": 1e-3, "9.9E-4": 9.9e-4, "9999999.0": 9999999, "1.0E7": 1e7,
		"-1.2345E100": -1.2345e100, "NaN": math.NaN(), "1.0E999": math.Inf(1),
	} {
		if got := string(appendDouble(nil, f)); got != want {
			t.Errorf("%v is written as %s, want %s", f, got, want)
		}
	}
}

func TestBothDialectsAreRead(t *testing.T) {
	for text, want := range map[string]string{
		` [ 1 , 2.50, 1e2, -Infinity, 12345678901234567890 ] `: `[1,2.5,100.0,-1.0E999,1.2345678901234567E19]`,
		"\"raw\n\ttext\"":                    "\"raw\n\ttext\"",
		`"\n\u00e9\ud83d\ude00\/"`:           "\"\né😀/\"",
		`"\q \u12 \ud83d"`:                   `"\\q \\u12 ` + "\uFFFD\"",
		`{"b":null,"a":{},"b":[true,false]}`: `{"b":null,"a":{},"b":[true,false]}`,
	} {
		v, err := parseJSON(text)
		if got := string(gameJSON.append(nil, &v)); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestBrokenJSONSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"[1,]":       `line 1, column 4: the JSON has ']' where a value should be`,
		"[\"é\" 2]":  `line 1, column 6: the JSON has '2' where ',' or ']' should be`,
		"{\n a:1}":   `line 2, column 2: the JSON has 'a' where a quoted key should be`,
		`"open\`:     `line 1, column 7: the JSON ends where the end of a string should be`,
		"1.2.3":      `line 1, column 1: "1.2.3" is not a number`,
		"null false": `line 1, column 6: the JSON has 'f' where the end should be`,
	} {
		if _, err := parseJSON(text); err == nil || err.Error() != want {
			t.Errorf("%s gives %v; want %s", text, err, want)
		}
	}
}
