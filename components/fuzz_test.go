package components_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
)

func FuzzRaw(f *testing.F) {
	f.Add([]byte(marshal(f, mob{Rider: &mob{}, Chest: Chest{Items: []Item{{"coal", 3}}}})))
	f.Add([]byte(raw("83 9101 ca7fc00000 d40507 d6ff00000001 c40107 d3ffffffffffffffff")))
	f.Add([]byte(raw("dd ffffffff")))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := components.Raw(data)
		if r.Validate() != nil {
			return
		}
		if theirs, err := msgpack.NewDecoder(bytes.NewReader(r)).DecodeRaw(); err != nil || !bytes.Equal(theirs, r) {
			t.Fatalf("the library reads %x, %v", theirs, err)
		}
		decode[any](t, r)
		if err := r.Decode(new(mob)); err != nil && strings.Contains(err.Error(), "panic: ") {
			t.Fatal(err)
		}
		if text, err := r.MarshalJSON(); err != nil || !json.Valid(text) {
			t.Fatalf("JSON form is %s, %v", text, err)
		}
		once, _ := r.Canonical()
		twice, err := once.Canonical()
		if err != nil || !bytes.Equal(once, twice) || len(once) > len(r) {
			t.Fatalf("canonical forms are %x, then %x, %v", once, twice, err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a":[1,-2.5e3,"\u00e9\"",null,true],"b":{}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var r components.Raw
		var want, got any
		wantErr := json.Unmarshal(text, &want)
		if err := r.UnmarshalJSON(text); err != nil {
			if wantErr == nil && !errors.Is(err, errs.ErrTooLarge) && !strings.Contains(err.Error(), "does not fit") {
				t.Fatal(err)
			}
			return
		}
		back, err := r.MarshalJSON()
		if err := errors.Join(wantErr, err, json.Unmarshal(back, &got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("came back as %s, %v", back, err)
		}
	})
}

func FuzzSet(f *testing.F) {
	f.Add([]byte(raw("92 93 05 a161 c401c3 93 cd8000 a161 c402cc01")))
	f.Fuzz(func(t *testing.T, data []byte) {
		var s components.Set
		if err := s.UnmarshalBinary(data); err != nil {
			equal(t, errors.Is(err, errs.ErrCorrupt), true)
			return
		}
		again, _ := s.AppendBinary(nil)
		equal(t, again, data)
	})
}
