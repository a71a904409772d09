package components_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/components"
)

func TestEveryValueHasAJSONForm(t *testing.T) {
	for text, want := range map[string]string{
		"82 a162 c0 a161 92 c3 ff":            `{"b":null,"a":[true,-1]}`,
		"ca 3dcccccd":                         `0.1`,
		"ca 3f800000":                         `1.0`,
		"93 ca7fc00000 ca7f800000 caff800000": `["NaN","Infinity","-Infinity"]`,
		"a5 22 5c 0a 01 ff":                   `"\"\\\n\u0001` + "\ufffd\"",
		"c4 02 0102":                          `"AQI="`,
		"d7ff 0000000400000001":               `"1970-01-01T00:00:01.000000001Z"`,
		"c70cff 00000000 0000010000000000":    `{"ext":-1,"data":"AAAAAAAAAQAAAAAA"}`,
		"d4 05 07":                            `{"ext":5,"data":"Bw=="}`,
		"84 0700 c300 c40107 00 9101 00":      `{"7":0,"true":0,"Bw==":0,"kQE=":0}`,
		"81 d40507 00":                        `{"{\"ext\":5,\"data\":\"Bw==\"}":0}`,
	} {
		got, err := raw(text).MarshalJSON()
		equal(t, err, nil)
		equal(t, string(got), want)
	}
	got, err := json.Marshal(struct{ Unset components.Raw }{})
	equal(t, err, nil)
	equal(t, string(got), `{"Unset":null}`)
}

func TestJSONRoundTrips(t *testing.T) {
	for text, want := range map[string]string{
		`null`: "",
		`{"z":1,"a":{"y":[],"b":{}},"z":[true,false,null]}`:            "",
		`[9007199254740993,18446744073709551615,-9223372036854775808]`: "",
		`[1.0,0.1,1e+300,5e-324]`:                                      "",
		`["]},:\"\\","é"]`:                                             "",
		`{"ext":5,"data":"Bw=="}`:                                      "",
		"[" + strings.Repeat("0,", 70000) + "0]":                       "",
		strings.Repeat("[", 512) + strings.Repeat("]", 512):            "",
		"{ \"a\" :\t[ 1E2 , -0 ]\n}":                                   `{"a":[100.0,-0.0]}`,
		`"\u00e9\ud83d\ude00\/"`:                                       `"é😀/"`,
		`100000000000000000000`:                                        `100000000000000000000.0`,
	} {
		if want == "" {
			want = text
		}
		var r components.Raw
		equal(t, json.Unmarshal([]byte(text), &r), nil)
		got, err := r.MarshalJSON()
		equal(t, err, nil)
		equal(t, string(got), want)
	}
}

func TestBadJSONChangesNothing(t *testing.T) {
	r := raw("07")
	for _, text := range []string{``, `]`, `[1,]`, `{"a"}`, `1 2`, `"\`, `nul`} {
		wantError(t, r.UnmarshalJSON([]byte(text)), "malformed JSON")
	}
	for _, text := range []string{`18446744073709551617`, `-9223372036854775809`, `1e999`} {
		wantError(t, r.UnmarshalJSON([]byte(text)), "does not fit")
	}
	for _, text := range []string{
		strings.Repeat("[", 513) + strings.Repeat("]", 513),
		strings.Repeat(`{"a":`, 1<<20),
		`"` + strings.Repeat("x", components.MaxValueBytes) + `"`,
	} {
		wantTooLarge(t, r.UnmarshalJSON([]byte(text)))
	}
	equal(t, r, raw("07"))
}
