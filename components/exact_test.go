package components_test

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func exactSamples() []any {
	return []any{
		nil, true, "1", 1, int8(1), int16(1), int32(1), int64(1), uint(1), uint8(1), uint16(1), uint32(1), uint64(1),
		float32(1), float64(1), float32(0.1), 0.1, float32(math.Inf(-1)), float32(math.MaxFloat32),
		int8(math.MinInt8), int64(math.MinInt64), uint64(math.MaxUint64), uint(math.MaxUint),
		[]byte{1}, []int8{1}, []int32{1}, []int64{1}, []float32{1}, []any{int32(1)}, []string{"1"}, [][]byte{{1}, nil},
		[]byte{}, []int32{}, []any{}, map[string]any{}, []byte(nil), []int32(nil), []any(nil), map[string]any(nil),
		[1]byte{1}, [2]int32{1, -1}, [0]int64{}, map[string][]int16{"a": {1}},
		map[string]any{"$int8": int64(1)}, map[string]any{"$int8": int8(1)}, map[string]any{"$other": nil},
		[]map[string]any{{"$int8": int64(1)}},
		map[string]any{"id": "Chest", "x": int32(-4), "Items": []map[string]any{
			{"Count": uint8(64), "Damage": int16(0), "tag": map[string]any{"Pos": []any{float32(0.5), nil}}},
		}},
	}
}

func encodeExact(t *testing.T, v any) components.Raw {
	t.Helper()
	raw, err := components.Marshal(components.Exact{Value: v})
	st.Check(t, err)
	return raw
}

func TestExactKeepsTypesThroughCanonicalFormsAndPlainRewrites(t *testing.T) {
	seen := map[string]any{}
	for _, v := range exactSamples() {
		raw := encodeExact(t, v)
		if !bytes.Equal(raw, encodeExact(t, v)) {
			t.Errorf("%#v has two encodings", v)
		}
		canonical, err := raw.Canonical()
		st.Check(t, err)
		if other, clash := seen[string(canonical)]; clash {
			t.Errorf("%T %[1]v and %T %[2]v have one canonical form, and so one digest", v, other)
		}
		seen[string(canonical)] = v
		var plain any
		st.Check(t, raw.Decode(&plain))
		rewritten, err := components.Marshal(plain)
		st.Check(t, err)
		for _, stored := range []components.Raw{raw, canonical, rewritten} {
			got := components.Exact{Value: "left over"}
			if err := stored.Decode(&got); err != nil || !reflect.DeepEqual(got.Value, v) {
				t.Errorf("got %T %#[1]v and %v, want %T %#[3]v", got.Value, err, v)
			}
		}
	}
}

func TestExactCanBeAField(t *testing.T) {
	type entity struct{ Data components.Exact }
	want := entity{components.Exact{Value: exactSamples()}}
	raw, err := components.Marshal(want)
	st.Check(t, err)
	var got entity
	if err := raw.Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v and %v", got, err)
	}
}

func TestExactRefusesWhatItCouldNotGiveBack(t *testing.T) {
	type facing int8
	type compound map[string]any
	for _, v := range []any{
		facing(1), []facing{}, compound{}, struct{ A int }{}, new(1), map[int]any{}, [][2]int32{}, [1]string{}, [][][][][]int8{}, 1i,
	} {
		if _, err := components.Marshal(components.Exact{Value: []any{v}}); err == nil || !strings.Contains(err.Error(), "exactly") {
			t.Errorf("%T: got %v", v, err)
		}
	}
	cyclic := map[string]any{}
	cyclic["a"], cyclic["b"] = cyclic, cyclic
	if _, err := components.Marshal(components.Exact{Value: cyclic}); !errors.Is(err, errs.ErrTooLarge) {
		t.Errorf("a cyclic value: got %v", err)
	}
}

func TestExactReadsJSONAndChecksItsTags(t *testing.T) {
	for text, want := range map[string]any{
		`{"a":{"$int16":5},"b":5}`: map[string]any{"a": int16(5), "b": int64(5)},
		`{"$float32":2}`:           float32(2),
		`{"$ref":1}`:               map[string]any{"$ref": int64(1)},
		`{"$int8":128}`:            nil,
		`{"$uint8":-1}`:            nil,
		`[{"$[]int32":[1.5]}]`:     nil,
		`{"$[...]int32":"text"}`:   nil,
	} {
		var raw components.Raw
		st.Check(t, raw.UnmarshalJSON([]byte(text)))
		var got components.Exact
		if err := raw.Decode(&got); (err != nil) != (want == nil) || !reflect.DeepEqual(got.Value, want) {
			t.Errorf("%s: got %#v and %v, want %#v", text, got.Value, err, want)
		}
	}
}
