package components_test

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
)

type (
	Named  struct{ Name string }
	Placed struct {
		Y int `msgpack:"y,alias:height"`
	}
	Opaque struct{ secret int }
	hidden struct{ Level int }
	pair   struct {
		_msgpack struct{} `msgpack:",as_array"` //nolint:unused // read by reflection
		A, B     int
	}
	mob struct {
		Named
		*Placed
		hidden
		Born    time.Time
		Died    *time.Time
		Cooling time.Duration
		Speed   float32
		Mass    float64
		ID      [4]byte
		Skin    []byte
		Path    [2]uint16
		Tags    map[string]bool
		Pair    pair
		Addr    netip.Addr
		Gold    *big.Int
		Rider   *mob  `msgpack:",omitempty"`
		Chest   Chest `msgpack:"chest,omitempty"`
	}
)

func TestEncodingAgreesWithTheLibrary(t *testing.T) {
	values := []any{
		nil, true, false, float32(1.5), -2.5, []byte{}, []byte(nil), []int(nil), map[int]int(nil), struct{}{},
		uint64(math.MaxUint64), int64(math.MinInt64), time.Time{}, time.Unix(1, 0), time.Unix(1, 1), time.Unix(1<<34, 0),
		Chest{Open: true}, &Chest{Items: []Item{{"coal", 3}}, Owner: "ann"}, struct{ Err error }{errors.New("lost")},
		map[string]any{"b": 1, "aa": []any{nil, "x"}},
		struct {
			Named `msgpack:",noinline"`
		}{Named{"x"}},
		struct {
			Name int
			Named
		}{1, Named{"x"}},
		struct {
			Name  int
			Named `msgpack:",inline"`
		}{1, Named{"x"}},
		&struct {
			sync.Mutex
			N int
		}{N: 1},
	}
	for shift := range 63 {
		n := int64(1) << shift
		values = append(values, n-1, n, -n, -n-1)
	}
	for _, n := range []int{0, 15, 16, 31, 32, 255, 256, 65535, 65536} {
		values = append(values, strings.Repeat("x", n), make([]byte, n), make([]bool, n))
	}
	for _, v := range values {
		var want bytes.Buffer
		enc := msgpack.NewEncoder(&want).SetSortMapKeys(true)
		enc.UseCompactInts(true)
		if err := enc.Encode(v); err != nil {
			t.Fatal(err)
		}
		if got := marshal(t, v); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("%T: got %.40x, want %.40x", v, got, want.Bytes())
		}
	}
}

func TestStructsRoundTripThroughEitherCodec(t *testing.T) {
	died := time.Unix(-5, 7)
	want := mob{
		Named: Named{"pig"}, Placed: &Placed{-70}, hidden: hidden{3}, Born: time.Unix(1e9, 1), Died: &died,
		Cooling: time.Hour, Speed: 0.1, Mass: 0.1, ID: [4]byte{1, 2, 3, 4}, Skin: []byte{9}, Path: [2]uint16{1, 65535},
		Tags: map[string]bool{"tame": true}, Pair: pair{A: 1, B: 2}, Addr: netip.AddrFrom4([4]byte{192, 0, 2, 1}),
		Gold: big.NewInt(12), Rider: &mob{Named: Named{"ann"}}, Chest: Chest{Items: []Item{{"coal", 3}}},
	}
	opts := cmp.Options{
		cmp.AllowUnexported(mob{}, pair{}),
		cmpopts.EquateComparable(netip.Addr{}),
		cmp.Transformer("text", (*big.Int).String),
	}
	equal(t, decode[mob](t, marshal(t, want)), want, opts)

	theirs, err := msgpack.Marshal(&want)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, decode[mob](t, theirs), want, opts)

	var got mob
	if err := msgpack.Unmarshal(marshal(t, want), &got); err != nil {
		t.Fatal(err)
	}
	equal(t, got, want, opts)
}

func TestMapKeysOfEveryTypeAreSorted(t *testing.T) {
	equal(t, marshal(t, map[string]int{"b": 2, "aa": 1, "c": 3}), raw("83 a26161 01 a162 02 a163 03"))
	equal(t, marshal(t, map[int]bool{300: true, 2: false, 1: true}), raw("83 01c3 02c2 cd012cc3"))
	equal(t, marshal(t, map[any]int{1: 1, "z": 2, [1]int{5}: 3}), raw("83 a17a02 0101 910503"))
}

func TestOmitEmptyKeepsWhatHoldsData(t *testing.T) {
	type optional struct {
		Any   any        `msgpack:"a,omitempty"`
		Big   big.Int    `msgpack:"b,omitempty"`
		List  []int      `msgpack:"l,omitempty"`
		When  time.Time  `msgpack:"t,omitempty"`
		Until *time.Time `msgpack:"u,omitempty"`
		Zero  *int       `msgpack:"z,omitempty"`
	}
	equal(t, marshal(t, optional{List: []int{}}), raw("80"))
	equal(t, marshal(t, optional{Any: 0, Big: *big.NewInt(7), Zero: new(0)}), raw("83 a16100 a162c40137 a17a00"))
}

func TestValuesThatWouldNotComeBackAreRefused(t *testing.T) {
	const noFields = "no field that can be stored"
	for name, c := range map[string]struct {
		v    any
		want string
	}{
		"unexported fields": {Opaque{secret: 1}, noFields},
		"nested":            {map[string]any{"k": []any{struct{ In *Opaque }{&Opaque{}}}}, `field "In"`},
		"embedded": {struct {
			Opaque
			N int
		}{}, noFields},
		"omitempty": {struct {
			O Opaque `msgpack:",omitempty"`
		}{}, noFields},
		"all skipped": {struct {
			N int `msgpack:"-"`
		}{}, noFields},
		"repeated name": {struct {
			A int
			B int `msgpack:"A"`
		}{}, `two fields named "A"`},
		"channel":        {make(chan int), "chan int cannot be stored"},
		"function":       {struct{ F func() }{}, "func() cannot be stored"},
		"complex":        {1i, "complex128 cannot be stored"},
		"colliding keys": {map[any]int{1: 1, int8(1): 2}, "encode alike"},
		"panic":          {[]any{panicking{}}, "boom"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := components.Marshal(c.v)
			wantError(t, err, c.want)
		})
	}
}

func TestCyclesAndExplosionsAreTooLarge(t *testing.T) {
	type (
		node    struct{ Next *node }
		Ring    struct{ *Ring }
		pointer *pointer
	)
	n, ring, m, s := &node{}, &Ring{}, map[string]any{}, make([]any, 1)
	n.Next, ring.Ring, m["m"], s[0] = n, ring, m, s
	var i any
	i = &i
	var p pointer
	p = &p
	key := map[*any]int{}
	key[new(any(key))] = 1
	wide := map[string]any{}
	for i := range 1000 {
		wide[strings.Repeat("k", 1000)+strconv.Itoa(i)] = wide
	}
	var dag any = strings.Repeat("x", 200)
	for range 100 {
		dag = []any{dag, dag}
	}
	for name, v := range map[string]any{
		"struct": n, "embedded": ring, "map": m, "slice": s, "interface": i, "pointer": p, "map key": key,
		"wide map": wide, "shared nodes": dag, "elements of no size": make([]struct{}, math.MaxInt32),
		"behind a hook": delegating[*node]{n}, "shared nodes behind a hook": delegating[any]{dag},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := components.Marshal(v)
			wantTooLarge(t, err)
		})
	}
	wantTooLarge(t, raw("01").Decode(&p))
}

func TestLimitsAreInclusive(t *testing.T) {
	const header = 5
	big := make([]byte, components.MaxValueBytes-header+1)
	equal(t, len(marshal(t, big[1:])), components.MaxValueBytes)
	_, err := components.Marshal(big)
	wantTooLarge(t, err)
	wantTooLarge(t, append(raw("c6 00fffffc"), big...).Validate())

	deepest := decode[any](t, nested(components.MaxDepth))
	equal(t, marshal(t, deepest), nested(components.MaxDepth))
	for _, v := range []any{deepest, nested(components.MaxDepth), delegating[any]{deepest}} {
		marshal(t, v)
		_, err := components.Marshal([]any{v})
		wantTooLarge(t, err)
	}

	equal(t, arg.CheckName(strings.Repeat("n", components.MaxNameBytes)), nil)
	wantTooLarge(t, arg.CheckName(strings.Repeat("n", components.MaxNameBytes+1)))
	wantError(t, arg.CheckName(""), "empty")
}

func TestRawIsCopiedByteForByte(t *testing.T) {
	type holder struct {
		Raw     components.Raw
		Message msgpack.RawMessage
		Map     map[string]components.Raw
		Hooked  delegating[[]components.Raw]
	}
	for _, r := range []components.Raw{raw("c0"), raw("d3 0000000000000001"), raw("de0002 a162 01 a161 d40507")} {
		equal(t, marshal(t, r), r)
		equal(t, marshal(t, &r), r)
		equal(t, decode[components.Raw](t, r), r)
		h := holder{Raw: r, Message: msgpack.RawMessage(r), Map: map[string]components.Raw{"k": r}}
		h.Hooked.V = []components.Raw{r}
		equal(t, decode[holder](t, marshal(t, h)), h)
		equal(t, marshal(t, h.Hooked), append(raw("91"), r...))
	}
	equal(t, marshal(t, []components.Raw{nil}), raw("91c0"))
}

func TestInvalidRawIsRefusedEvenWhenItsNeighbourCompletesIt(t *testing.T) {
	short, long := raw("92 01"), raw("01 01")
	for _, v := range []any{
		components.Raw(nil), components.Raw{}, short, msgpack.RawMessage(long),
		[]any{short, long}, []msgpack.RawMessage{msgpack.RawMessage(short), msgpack.RawMessage(long)},
		delegating[any]{msgpack.RawMessage(short)}, delegating[any]{msgpack.RawMessage(long)},
		delegating[any]{[]components.Raw{short, long}},
	} {
		_, err := components.Marshal(v)
		wantError(t, err, "malformed msgpack")
	}
}

func TestResultsShareNoMemory(t *testing.T) {
	in := raw("92 c40107 d40507")
	encoded := marshal(t, in)
	marshal(t, "overwrites a reused buffer")
	asRaw, asAny := decode[components.Raw](t, in), decode[any](t, in)
	asBytes := decode[[]byte](t, in[1:4])
	clear(in)
	equal(t, encoded, raw("92 c40107 d40507"))
	equal(t, asRaw, encoded)
	equal[any](t, asAny, []any{[]byte{7}, raw("d40507")})
	equal(t, asBytes, []byte{7})
}

func BenchmarkMarshal(b *testing.B) {
	chest := &Chest{Items: []Item{{"coal", 3}, {"iron", 64}}, Owner: "ann"}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := components.Marshal(chest); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkMarshalRecord(b *testing.B) {
	type record struct {
		Name    string
		X, Y, Z float64
		Health  int
	}
	for name, v := range map[string]any{
		"struct": record{"ann", 1.5, 64, -3, 20},
		"map":    map[string]any{"name": "ann", "x": 1.5, "y": 64.0, "z": -3.0, "health": 20},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := components.Marshal(v); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
