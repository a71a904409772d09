package components_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components"
)

type (
	Vec struct {
		_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by reflection
		X, Y, Z  float64
	}
	Entity struct {
		ID    string `msgpack:"'minecraft:id'"`
		UUID  [16]byte
		Pos   Vec
		Yaw   float32 `msgpack:"yaw,omitempty"`
		Flags uint16
	}
	gameMode uint8
	player   struct {
		Entity
		*Base
		Mode     gameMode
		XP       int64 `msgpack:"xp,alias:score"`
		Seed     uint64
		Flying   bool `msgpack:",omitempty"`
		Joined   time.Time
		Cooldown time.Duration
		Hotbar   [3]Item
		Held     *Item `msgpack:"held,omitempty"`
		Skin     []byte
		Friends  []string
		Stats    map[string]int32
		Slots    map[int8]Item
		Home     *marker
		Extra    any
		Pets     []player           `msgpack:",omitempty"`
		Notes    delegating[[]Item] `msgpack:"notes"`
		Path     []Vec
		Spawn    struct{ Entity Entity } `msgpack:",omitempty"`
	}
)

// fill sets v to a random value, in which about one part in five is zero.
func fill(r *rand.Rand, v reflect.Value, depth int) {
	if !v.CanSet() || r.IntN(5) == 0 || depth > 5 {
		return
	}
	bits := r.Uint64() >> r.IntN(64)
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(fmt.Sprintf("%0*d", r.IntN(40), bits))
	case reflect.Float32, reflect.Float64:
		v.SetFloat(r.NormFloat64())
	case reflect.Interface: // only types that both decoders give to an any
		v.Set(reflect.ValueOf([]any{"x", 1.5, &marker{byte(bits), 1}, map[string]any{"b": true, "a": []any{"y"}}}[r.IntN(4)]))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		if n := 1 + r.IntN(20>>depth+1); v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fill(r, v.Index(i), depth+2)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(20) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(r, key, depth+1)
			fill(r, value, depth+1)
			v.SetMapIndex(key, value)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(int64(bits>>28), r.Int64N(2)*r.Int64N(1e9))))
			return
		}
		for _, field := range v.Fields() {
			fill(r, field, depth+1)
		}
	default:
		v.Set(reflect.ValueOf(int64(bits) * (1 - 2*r.Int64N(2))).Convert(v.Type()))
	}
}

func TestGameStructsAgreeWithTheLibraryInBothDirections(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			var want, got player
			fill(rand.New(rand.NewPCG(seed, 0)), reflect.ValueOf(&want).Elem(), 0)
			ours := marshal(t, want)
			equal(t, marshal(t, &want), ours)
			equal(t, msgpack.Unmarshal(ours, &got), nil)
			equal(t, got, want, allFields)

			var theirs bytes.Buffer
			enc := msgpack.NewEncoder(&theirs)
			enc.UseCompactInts(seed%2 == 0)
			equal(t, enc.Encode(&want), nil)
			equal(t, decode[player](t, theirs.Bytes()), want, allFields)

			// The library's maps are in random order, so compare canonical forms.
			a, errA := ours.Canonical()
			b, errB := components.Raw(theirs.Bytes()).Canonical()
			equal(t, []any{a, errA, errB}, []any{b, nil, nil})
		})
	}
}

// If this test fails, a newer library may be able to take over from Decode.
func TestTheLibrarysDecoderCannotKeepDecodesRules(t *testing.T) {
	loose := func(r components.Raw, dst any) error {
		dec := msgpack.NewDecoder(bytes.NewReader(r))
		dec.UseLooseInterfaceDecoding(true)
		return dec.Decode(dst)
	}
	var narrowed int8
	equal(t, loose(marshal(t, 300), &narrowed), nil)
	equal(t, narrowed, 44)
	var list []any
	equal(t, loose(marshal(t, []any{200, []byte("a")}), &list), nil)
	equal(t, list, []any{uint64(200), "a"})
	wantError(t, loose(marshal(t, 0.1), new(float32)), "invalid code")
	wantError(t, loose(marshal(t, 3.0), new(int)), "invalid code")
	wantError(t, loose(raw("91 d40507"), new(any)), "unknown ext")
}

func TestAFieldThatShadowsAnEmbeddedOneLosesNoStoredData(t *testing.T) {
	type (
		hpFirst struct {
			HP int
			*Base
		}
		Armored struct {
			Base
			HP int
		}
		boss struct{ Armored }
	)
	old := releasedBytes(t)["embedded"]
	equal(t, decode[armoredZombie](t, old), armoredZombie{Base{Name: "Bob"}, 20})
	equal(t, decode[hpFirst](t, old), hpFirst{20, &Base{Name: "Bob"}})
	equal(t, decode[boss](t, old), boss{Armored{Base{Name: "Bob"}, 20}})

	// The library inlines Base and writes HP twice.
	equal(t, decode[armoredZombie](t, raw("83 a24850 14 a44e616d65 a3426f62 a24850 05")), armoredZombie{Base{Name: "Bob"}, 5})
}

func TestQuotedTagsNameTheirFields(t *testing.T) {
	want := quoted{"stone", 1, 2}
	r := marshal(t, want)
	equal(t, decode[map[string]any](t, r), map[string]any{"minecraft:id": "stone", "plain": int64(1), "a,b": int64(2)})
	equal(t, decode[quoted](t, r), want)
	clash := quotedClash{"outer", Base{1, "inner"}}
	equal(t, decode[quotedClash](t, marshal(t, clash)), clash)
}

func TestRegisteredExtensionsComeBackInInterfaces(t *testing.T) {
	type holder struct {
		Any      any
		Stringer fmt.Stringer
		List     []fmt.Stringer
	}
	m := &marker{1, 2}
	want := holder{map[string]any{"m": m}, m, []fmt.Stringer{m, nil}}
	equal(t, decode[holder](t, marshal(t, want)), want)
	equal[any](t, decode[any](t, raw("d42a 01")), raw("d42a 01")) // too short for a marker
	wantError(t, marshal(t, m).Decode(new(error)), "cannot read an extension as error")
}

func TestGoMapsInsideACustomEncoderAreSorted(t *testing.T) {
	large := map[int]Item{}
	for i := range 300 {
		large[i] = Item{Name: "\x82"} // this string starts like a map
	}
	for _, v := range []any{large, []any{Item{}, map[string]map[string]int{"b": {"z": 1, "y": 2}, "aa": nil}, ordered{1, 2}}} {
		for range 20 {
			equal(t, marshal(t, map[string]any{"k": delegating[any]{v}, "j": 1}), marshal(t, map[string]any{"k": v, "j": 1}))
		}
	}
}

func TestInternedStringsInsideACustomEncoderSurvive(t *testing.T) {
	type interned struct {
		S string `msgpack:",intern"`
	}
	want := delegating[map[int]interned]{map[int]interned{}}
	for i := range 50 {
		want.V[i] = interned{fmt.Sprint("name", i%5)}
	}
	equal(t, decode[delegating[map[int]interned]](t, marshal(t, want)), want)
}

type (
	shape     interface{ area() int }
	square    struct{ Side int }
	writeOnly struct{ text string }
)

func (s square) area() int                       { return s.Side * s.Side }
func (w writeOnly) MarshalText() ([]byte, error) { return []byte(w.text), nil }

func TestValuesThatNeedAnotherTypeSayHowToReadThem(t *testing.T) {
	shapes := marshal(t, []shape{square{2}})
	wantError(t, shapes.Decode(new([]shape)), "read into a concrete type or any")
	equal(t, decode[[]square](t, shapes), []square{{2}})

	text := marshal(t, writeOnly{"hello"})
	wantError(t, text.Decode(new(writeOnly)), "has MarshalText but no UnmarshalText")
	equal(t, decode[string](t, text), "hello")
}

func TestDepthLimitAppliesToTypesThatTheLibraryEncodesWhole(t *testing.T) {
	var v any = Chest{Items: []Item{{}}} // three levels
	for range components.MaxDepth - 3 {
		v = []any{v}
	}
	equal(t, marshal(t, v).Validate(), nil)
	_, err := components.Marshal([]any{v})
	wantTooLarge(t, err)
}

func TestSetEncodingAgreesWithTheLibraryAtEveryWidth(t *testing.T) {
	for _, n := range []int{1, 15, 16, 31, 32, 127, 128, 255, 256, 65535, 65536} {
		var set components.Set
		var entries []any
		for i := range n {
			e := components.Entry{Owner: components.Owner(i / 2), Name: strconv.Itoa(i % 2), Value: raw("01")}
			if i == 0 {
				e.Name, e.Value = strings.Repeat("0", min(n, components.MaxNameBytes)), make([]byte, n)
			}
			equal(t, set.Put(e), nil)
			entries = append(entries, []any{int(e.Owner), e.Name, []byte(e.Value)})
		}
		got, _ := set.AppendBinary(nil)
		if want, err := msgpack.Marshal(entries); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d entries: got %.40x, want %.40x, %v", n, got, want, err)
		}
	}
}
