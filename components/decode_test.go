package components_test

import (
	"math"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
)

func TestMalformedValuesAreRefusedEverywhere(t *testing.T) {
	for _, text := range []string{
		"", "c1", "91 c1", "01 01", "cd 01", "a2 61", "81 01", "d4 05", "c7 00",
		"dd ffffffff", "df ffffffff", "df 80000000", "db ffffffff", "c6 ffffffff", "c9 ffffffff 01",
	} {
		r := raw(text)
		wantError(t, r.Validate(), "malformed msgpack")
		wantError(t, r.Decode(new(any)), "malformed msgpack")
		wantError(t, r.Decode(new(components.Raw)), "malformed msgpack")
		_, err := r.Canonical()
		wantError(t, err, "malformed msgpack")
		_, err = r.MarshalJSON()
		wantError(t, err, "malformed msgpack")
	}
}

func TestDeepNestingIsTooLarge(t *testing.T) {
	emptyInnermost := nested(components.MaxDepth)
	emptyInnermost[components.MaxDepth] = 0x80
	for _, r := range []components.Raw{nested(components.MaxDepth + 1), nested(10 << 20), emptyInnermost} {
		wantTooLarge(t, r.Validate())
		wantTooLarge(t, r.Decode(new(any)))
	}
}

func TestAnyGetsPredictableTypes(t *testing.T) {
	for text, want := range map[string]any{
		"c0":                       nil,
		"c3":                       true,
		"01":                       int64(1),
		"ff":                       int64(-1),
		"ccff":                     int64(255),
		"d1 0005":                  int64(5),
		"d2 ffffff00":              int64(-256),
		"cf 7fffffffffffffff":      int64(math.MaxInt64),
		"cf 8000000000000000":      uint64(1 << 63),
		"ca 3fc00000":              1.5,
		"a1 61":                    "a",
		"c4 00":                    []byte{},
		"d6ff 00000001":            time.Unix(1, 0),
		"90":                       []any{},
		"80":                       map[string]any{},
		"81 a161 91 cc80":          map[string]any{"a": []any{int64(128)}},
		"83 a161 01 02 03 c0 04":   map[any]any{"a": int64(1), int64(2): int64(3), nil: int64(4)},
		"92 82 a161 01 9101 02 03": []any{raw("82 a161 01 9101 02"), int64(3)},
		"d4 05 07":                 raw("d4 05 07"),
		"d7ff ffffffff00000000":    raw("d7ff ffffffff00000000"),
	} {
		r := raw(text)
		equal(t, decode[any](t, r), want)
		inField := append(raw("81 a156"), r...)
		equal(t, decode[struct{ V any }](t, inField).V, want)
		equal(t, decode[map[string]any](t, inField)["V"], want)
		equal(t, decode[[]any](t, append(raw("91"), r...))[0], want)
	}
}

func TestNumbersThatDoNotFitAreErrors(t *testing.T) {
	for _, c := range []struct{ v, dst any }{
		{300, new(int8)}, {-129, new(int8)}, {256, new(uint8)}, {-1, new(uint64)}, {uint64(1 << 63), new(int64)},
		{1.5, new(int)}, {-1.0, new(uint)}, {0x1p63, new(int64)}, {0x1p64, new(uint64)}, {math.NaN(), new(int)},
		{math.Inf(-1), new(int)}, {1e39, new(float32)}, {map[int]int{300: 1}, new(map[int8]int)},
		{[]int{1, 2}, new([1]int)}, {[]byte{1, 2}, new([1]byte)},
	} {
		wantError(t, marshal(t, c.v).Decode(c.dst), "not fit in")
	}
	r := marshal(t, map[string]any{"items": []any{map[string]int{"count": 300}}})
	wantError(t, r.Decode(new(Chest)), `field "count" of components_test.Item: 300 does not fit in int8`)
}

func TestNumbersThatFitConvert(t *testing.T) {
	equal(t, decode[int8](t, marshal(t, -128)), -128)
	equal(t, decode[int](t, marshal(t, -3.0)), -3)
	equal(t, decode[uint64](t, marshal(t, 0x1p63)), 1<<63)
	equal(t, decode[float64](t, marshal(t, uint64(1<<63))), 0x1p63)
	equal(t, decode[float64](t, marshal(t, -7)), -7)
	equal(t, decode[float32](t, marshal(t, 0.1)), 0.1)
	equal(t, decode[float32](t, marshal(t, math.Inf(1))), float32(math.Inf(1)))
}

func TestMismatchesAreErrors(t *testing.T) {
	type pointerToHidden struct{ *hidden }
	for _, c := range []struct {
		r    components.Raw
		dst  any
		want string
	}{
		{raw("a161"), new(int), "cannot read a string as int"},
		{raw("01"), new(string), "cannot read an integer as string"},
		{raw("a161"), new(time.Time), "cannot read a string as time.Time"},
		{raw("81 9101 02"), new(map[any]any), "cannot be a key"},
		{raw("81 01 02"), new(Chest), "cannot name a field"},
		{raw("91 01"), new(pair), "does not match the 2 fields"},
		{raw("80"), new(Opaque), "no field that can be stored"},
		{raw("01"), new(panicking), "boom"},
		{marshal(t, hidden{1}), new(pointerToHidden), "embed it by value"},
	} {
		wantError(t, c.r.Decode(c.dst), c.want)
	}
}

func TestDecodeLeavesNothingOfTheOldValue(t *testing.T) {
	full := Chest{Items: []Item{{"coal", 3}}, Owner: "ann", Open: true}
	chest := full
	equal(t, marshal(t, map[string]any{"items": []any{map[string]int{"count": 1}}}).Decode(&chest), nil)
	equal(t, chest, Chest{Items: []Item{{Count: 1}}})
	equal(t, full.Items, []Item{{"coal", 3}})

	for _, bad := range []components.Raw{raw("c1"), marshal(t, map[string]any{"items": full.Items, "owner": 1})} {
		chest = full
		wantError(t, bad.Decode(&chest), "decode into *components_test.Chest")
		equal(t, chest, Chest{})
	}

	chest = full
	equal(t, arg.Reset(&chest), nil)
	equal(t, chest, Chest{})
}

func TestDestinationMustBeAPointer(t *testing.T) {
	for _, dst := range []any{nil, Chest{}, (*Chest)(nil), map[string]any{}} {
		wantError(t, raw("c0").Decode(dst), "non-nil pointer")
		wantError(t, arg.Reset(dst), "non-nil pointer")
	}
}

func TestUnknownFieldsAreSkippedAndAliasesRead(t *testing.T) {
	r := marshal(t, map[string]any{"extra": map[string]any{"owner": []int{1}}, "player": "ann", "height": 4})
	equal(t, decode[Chest](t, r), Chest{Owner: "ann"})
	equal(t, decode[mob](t, r).Y, 4)
}

func TestLongSlicesDecodeWhole(t *testing.T) {
	want := make([]int, 5000)
	for i := range want {
		want[i] = i
	}
	equal(t, decode[[]int](t, marshal(t, want)), want)
}

func TestTimesComeBackInUTC(t *testing.T) {
	noon := time.Date(2020, 1, 2, 12, 0, 0, 5, time.FixedZone("east", 3600))
	for _, v := range []any{noon, noon.Format(time.RFC3339Nano)} {
		equal(t, decode[time.Time](t, marshal(t, v)).String(), "2020-01-02 11:00:00.000000005 +0000 UTC")
	}
	equal(t, decode[struct{ T time.Time }](t, raw("81 a154 c0")).T, time.Time{})
}

func BenchmarkDecode(b *testing.B) {
	r := marshal(b, Chest{Items: []Item{{"coal", 3}, {"iron", 64}}, Owner: "ann"})
	var chest Chest
	b.ReportAllocs()
	for b.Loop() {
		if err := r.Decode(&chest); err != nil {
			b.Fatal(err)
		}
	}
}
