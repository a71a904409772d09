package mutf8_test

import (
	"testing"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/migrate/internal/mutf8"
)

func TestNULAndSurrogatePairsAreJavas(t *testing.T) {
	const text, encoded = "a\x00é€😀", "a\xc0\x80é€\xed\xa0\xbd\xed\xb8\x80"
	if got := string(mutf8.Append(nil, text)); got != encoded {
		t.Errorf("Append gives %q", got)
	}
	if got, err := mutf8.Decode(encoded); got != text || err != nil {
		t.Errorf("Decode gives %q, %v", got, err)
	}
	if got := mutf8.DecodeLenient(encoded); got != text {
		t.Errorf("DecodeLenient gives %q", got)
	}
}

func TestOnlyDecodeLenientKeepsMalformedText(t *testing.T) {
	for encoded, want := range map[string]string{
		"a\xed\xa0\xbdb": "a\uFFFDb",
		"caf\xe9":        "byte 3, 0xE9, is not Java's modified UTF-8",
		"😀":              "byte 0, 0xF0, is not Java's modified UTF-8",
	} {
		got, err := mutf8.Decode(encoded)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Decode(%q) gives %q, want %q", encoded, got, want)
		}
		if got := mutf8.DecodeLenient(encoded); got != encoded {
			t.Errorf("DecodeLenient(%q) gives %q", encoded, got)
		}
	}
}

func FuzzUTFRoundTrip(f *testing.F) {
	f.Add(mutf8.Append(nil, "a\x00é€😀"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := mutf8.Decode(string(data))
		if err != nil {
			return
		}
		if again, err := mutf8.Decode(string(mutf8.Append(nil, text))); err != nil || again != text || !utf8.ValidString(text) {
			t.Errorf("%q came back as %q: %v", text, again, err)
		}
	})
}
