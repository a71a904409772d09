package components_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components"
)

type (
	Base struct {
		HP   int
		Name string
	}
	zombie struct{ Base }
	// armoredZombie is zombie after it gained a field that clashes with Base's.
	armoredZombie struct {
		Base
		HP int
	}
	quoted struct {
		ID    string `msgpack:"'minecraft:id'"`
		Plain int    `msgpack:"'plain'"`
		Comma int    `msgpack:"'a,b'"`
	}
	quotedClash struct {
		Name string `msgpack:"'minecraft:name'"`
		Base
	}
	Chain struct {
		*Chain
		N int
	}

	// marker is registered as an extension.
	marker struct{ X, Y byte }
	// level and spot have functions registered with msgpack.Register.
	level int
	spot  struct{ X int }
	// ordered writes a map pair by pair, out of key order, and reads it by position.
	ordered struct{ Z, A int }
)

func (m *marker) MarshalMsgpack() ([]byte, error) { return []byte{m.X, m.Y}, nil }
func (m *marker) String() string                  { return fmt.Sprint(m.X, m.Y) }

func (m *marker) UnmarshalMsgpack(b []byte) error {
	if len(b) != 2 {
		return errors.New("a marker has two bytes")
	}
	m.X, m.Y = b[0], b[1]
	return nil
}

func (o ordered) EncodeMsgpack(enc *msgpack.Encoder) error {
	return errors.Join(enc.EncodeMapLen(2), enc.EncodeMulti("z", o.Z, "a", o.A))
}

func (o *ordered) DecodeMsgpack(dec *msgpack.Decoder) error {
	_, err := dec.DecodeMapLen()
	return errors.Join(err, dec.DecodeMulti(new(string), &o.Z, new(string), &o.A))
}

func init() {
	msgpack.RegisterExt(42, (*marker)(nil))
	msgpack.Register(level(0), func(enc *msgpack.Encoder, v reflect.Value) error { return enc.EncodeInt(2 * v.Int()) }, nil)
	msgpack.Register(spot{}, func(enc *msgpack.Encoder, v reflect.Value) error {
		return enc.Encode(map[string]int64{"other": v.Field(0).Int()})
	}, nil)
}

var allFields = cmp.Exporter(func(reflect.Type) bool { return true })

// releasedValues are the values whose encodings by the first release are in
// testdata/released.txt. That release read each of them back unchanged.
func releasedValues() map[string]any {
	died := time.Unix(-5, 7).UTC()
	return map[string]any{
		"chest": Chest{Items: []Item{{"coal", 3}, {"iron", -128}}, Owner: "ann"},
		"mob": mob{
			Named: Named{"pig"}, Placed: &Placed{-70}, hidden: hidden{3}, Born: time.Unix(1e9, 1), Died: &died,
			Cooling: time.Hour, Speed: 0.1, Mass: 0.1, ID: [4]byte{1, 2, 3, 4}, Skin: []byte{9}, Path: [2]uint16{1, 65535},
			Tags: map[string]bool{"tame": true, "fed": false}, Pair: pair{A: 1, B: 2},
			Addr: netip.AddrFrom4([4]byte{192, 0, 2, 1}), Gold: big.NewInt(12), Rider: &mob{Named: Named{"ann"}},
		},
		"any": []any{
			nil, true, int64(200), int64(-1), uint64(math.MaxUint64), 1.5, "a", []byte{1}, died, raw("d40507"),
			map[string]any{"b": int64(1), "aa": []any{}}, map[any]any{int64(2): "x", "k": nil},
		},
		"integer-keys":  map[int16]string{300: "c", -1: "b", 1: "a"},
		"embedded":      zombie{Base{20, "Bob"}},
		"shadowed":      armoredZombie{Base{20, "Bob"}, 5},
		"self-embedded": Chain{&Chain{nil, 1}, 2},
		"quoted":        quoted{"stone", 1, 2},
		"quoted-clash":  quotedClash{"outer", Base{1, "inner"}},
		"unquoted-colon": struct {
			ID string `msgpack:"minecraft:id"`
		}{"stone"},
		"omitempty": struct {
			Any  any     `msgpack:",omitempty"`
			Big  big.Int `msgpack:",omitempty"`
			None int     `msgpack:",omitempty"`
		}{Any: int64(0), Big: *big.NewInt(7)},
		"intern": []struct {
			S string `msgpack:",intern"`
		}{{"stone"}, {"stone"}},
		"pointer-methods-in-a-map": map[string]big.Int{"gold": *big.NewInt(9)},
		"extension":                struct{ M marker }{marker{1, 2}},
		"registered": struct {
			L []level
			S spot
		}{[]level{4}, spot{5}},
		"ordered":        ordered{Z: 1, A: 2},
		"struct-in-hook": delegating[Item]{Item{"coal", 3}},
		"raw":            map[string]components.Raw{"k": raw("de0002 a162 d30000000000000001 a161 02")},
	}
}

// releasedBytes returns the frozen encodings by name. Never regenerate them.
func releasedBytes(t *testing.T) map[string]components.Raw {
	text, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	stored := map[string]components.Raw{}
	for line := range strings.Lines(string(text)) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		stored[name] = raw(digits)
	}
	return stored
}

func TestValuesThatTheReleaseStoredReadAsBefore(t *testing.T) {
	stored, values := releasedBytes(t), releasedValues()
	equal(t, len(stored), len(values))
	for name, want := range values {
		t.Run(name, func(t *testing.T) {
			got := reflect.New(reflect.TypeOf(want))
			equal(t, stored[name].Decode(got.Interface()), nil)
			equal(t, got.Elem().Interface(), want, allFields)
		})
	}
}

func TestValuesAreStoredAsTheReleaseStoredThem(t *testing.T) {
	stored := releasedBytes(t)
	for name, v := range releasedValues() {
		if !strings.HasPrefix(name, "quoted") { // the release ignored quoted tags
			t.Run(name, func(t *testing.T) { equal(t, marshal(t, v), stored[name]) })
		}
	}
}
