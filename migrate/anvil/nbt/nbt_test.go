package nbt_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

func must[T any](v T, err error) T { return storetest.Must(v, err) }

func field(name string, v nbt.Value) nbt.Compound { return nbt.Compound{{Name: name, Value: v}} }

// document has one field, which is named "k".
func document(kind byte, payload string) []byte {
	return []byte("\x0a\x00\x00" + string(kind) + "\x00\x01k" + payload + "\x00")
}

var spellings = []struct {
	kind    byte
	payload string
	value   nbt.Value
}{
	{1, "\xff", nbt.Byte(-1)},
	{2, "\x01\x02", nbt.Short(258)},
	{3, "\x80\x00\x00\x00", nbt.Int(math.MinInt32)},
	{4, "\x00\x00\x00\x00\x00\x00\x00\x01", nbt.Long(1)},
	{5, "\x3f\xc0\x00\x00", nbt.Float(1.5)},
	{6, "\x3f\xf8\x00\x00\x00\x00\x00\x00", nbt.Double(1.5)},
	{7, "\x00\x00\x00\x02ab", nbt.ByteArray("ab")},
	{8, "\x00\x0a\xc0\x80\xed\xa0\xbd\xed\xb8\x88é", nbt.String("\x00😈é")},
	{8, "\x00\x04\xed\xa0\xbd\xff", nbt.String("\xed\xa0\xbd\xff")},
	{9, "\x03\x00\x00\x00\x01\x00\x00\x00\x07", nbt.List{nbt.Int(7)}},
	{9, "\x00\x00\x00\x00\x00", nbt.List{}},
	{10, "\x00", nbt.Compound{}},
	{10, "\x09\x00\x05int[]\x00\x00\x00\x00\x00\x00", field("int[]", nbt.List{})},
	{11, "\x00\x00\x00\x01\x00\x00\x00\x07", nbt.IntArray{7}},
	{11, "\x00\x00\x00\x00", nbt.IntArray{}},
	{12, "\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xfe", nbt.LongArray{-2}},
	{12, "\x00\x00\x00\x00", nbt.LongArray{}},
}

func TestEveryTypeComesBackFromMsgpackByteForByte(t *testing.T) {
	for _, s := range spellings {
		data := document(s.kind, s.payload)
		root := must(nbt.Parse(data))
		back := must(nbt.Unpack(must(nbt.Pack(root)))).(nbt.Compound)
		if diff := cmp.Diff(field("k", s.value), root) + cmp.Diff(root, back); diff != "" {
			t.Error(diff)
		}
		if got := must(back.AppendBinary(nil)); !bytes.Equal(got, data) {
			t.Errorf("%x came back as %x", data, got)
		}
	}
}

func TestLongValuesComeBackFromMsgpack(t *testing.T) {
	for _, n := range []int{15, 16, 31, 32, 65535, 65536} {
		l, c := make(nbt.List, n), make(nbt.Compound, n)
		for i := range n {
			l[i], c[i].Value = nbt.Byte(i), nbt.Short(i)
		}
		for _, v := range []nbt.Value{l, c, nbt.String(strings.Repeat("a", n)), make(nbt.ByteArray, n), make(nbt.LongArray, n)} {
			if got := must(nbt.Unpack(must(nbt.Pack(v)))); fmt.Sprintf("%T%v", got, got) != fmt.Sprintf("%T%v", v, v) {
				t.Errorf("a %T of %d changed", v, n)
			}
		}
	}
}

func nested(depth int) []byte {
	return []byte(strings.Repeat("\x0a\x00\x00", depth) + strings.Repeat("\x00", depth))
}

func TestMalformedDocumentsAreRefusedBeforeAllocating(t *testing.T) {
	const huge = "\x7f\xff\xff\xff"
	for _, c := range []struct {
		data  []byte
		cause string
	}{
		{nil, "cut short"},
		{[]byte("\x08\x00\x00\x00\x00"), "not a compound"},
		{document(13, ""), "unknown type 13"},
		{document(7, huge), "byte 11: cut short"},
		{document(11, huge), "cut short"},
		{document(12, "\xff\xff\xff\xff"), "negative length"},
		{document(9, "\x0a"+huge), "cut short"},
		{document(9, "\x00"+huge), "list of unknown type"},
		{document(9, "\x01\x00\x40\x00\x00"+strings.Repeat("a", nbt.MaxValues)), "too large: more than"},
		{nested(nbt.MaxDepth + 1), "too large: nested"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := nbt.Parse(c.data)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.cause) || errors.Is(err, store.ErrTooLarge) != strings.Contains(c.cause, "too large") {
			t.Errorf("got %v, want %s", err, c.cause)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s took %d bytes", c.cause, used)
		}
	}
	must(nbt.Pack(must(nbt.Parse(nested(nbt.MaxDepth)))))
}

func TestWhatIsNotNBTIsRefused(t *testing.T) {
	cycle := nbt.List{nil}
	cycle[0] = cycle
	for name, v := range map[string]nbt.Value{"nil": nil, "nil in a list": nbt.List{nil}, "mixed": nbt.List{nbt.Int(1), nbt.Long(1)}, "cycle": cycle} {
		_, packErr := nbt.Pack(v)
		if _, err := field("k", v).AppendBinary(nil); err == nil || packErr == nil {
			t.Errorf("%s: got %v and %v", name, err, packErr)
		}
	}
	if _, err := field("k", nbt.String(strings.Repeat("\x00", 40000))).AppendBinary(nil); !errors.Is(err, store.ErrTooLarge) {
		t.Errorf("a long string: %v", err)
	}
	for _, raw := range []string{"", "\x01", "\xc3", "\x92\xd0\x01\xa0", "\x81\xd0\x01\xa0", "\x81\xa5int[]\x91\xa0"} {
		if v, err := nbt.Unpack(components.Raw(raw)); err == nil {
			t.Errorf("%x is %#v", raw, v)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range spellings {
		f.Add(document(s.kind, s.payload))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := nbt.Parse(data)
		if err != nil {
			return
		}
		packed, err := nbt.Pack(root)
		if errors.Is(err, store.ErrTooLarge) {
			return
		}
		written, err := must(nbt.Unpack(packed)).(nbt.Compound).AppendBinary(nil)
		if errors.Is(err, store.ErrTooLarge) {
			return
		}
		if again := must(nbt.Pack(must(nbt.Parse(written)))); !bytes.Equal(again, packed) {
			t.Errorf("%x came back as %x", packed, again)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	for _, s := range spellings {
		f.Add([]byte(must(nbt.Pack(s.value))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if v, err := nbt.Unpack(data); err == nil {
			if _, err := nbt.Pack(v); err != nil {
				t.Error(err)
			}
		}
	})
}

func ExampleUnpack() {
	stored, _ := nbt.Pack(nbt.Compound{
		{Name: "Count", Value: nbt.Byte(64)},
		{Name: "Owner", Value: nbt.IntArray{1, 2}},
	})
	text, _ := json.Marshal(stored)
	fmt.Println(string(text))

	v, _ := nbt.Unpack(stored)
	fmt.Printf("%T\n", v.(nbt.Compound).Get("Count"))
	// Output:
	// {"Count":64,"Owner":{"int[]":[1,2]}}
	// nbt.Byte
}
