package rawnbt_test

import (
	"bytes"
	"testing"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

func TestEditsGiveTheBytesThatPackageNBTWouldPack(t *testing.T) {
	packed := func(n int32) rawnbt.Tag {
		raw, err := nbt.Pack(nbt.Compound{
			{Name: "doubles", Value: nbt.List{nbt.Double(n) + 0.5}},
			{Name: "ints", Value: nbt.IntArray{n, n + 1}},
			{Name: "longs", Value: nbt.LongArray{int64(2*n)<<32 | int64(uint32(n))}},
		})
		storetest.Check(t, err)
		return rawnbt.Tag(raw)
	}
	got, want := packed(-3), packed(4)
	c := got.Fields()
	for _, number := range append(c.Get("doubles").Items(), c.Get("ints").Items()...) {
		storetest.Equal(t, "added", number.Add(7), true)
	}
	storetest.Equal(t, "added to the halves", c.Get("longs").Items()[0].AddHalves(14, 7), true)
	if !bytes.Equal(got, want) {
		t.Errorf("edited in place: got %x, want %x", got, want)
	}
	c.Set("doubles", rawnbt.PackList(c.Get("doubles").Items()))
	if got := c.Pack(); !bytes.Equal(got, want) {
		t.Errorf("packed again: got %x, want %x", got, want)
	}
}

func TestAnEditKeepsTheBytesOfWhatIsNotNBT(t *testing.T) {
	// It is {"a": nil, "x": an Int}.
	withX := func(x byte) rawnbt.Tag { return rawnbt.Tag{0x82, 0xa1, 'a', 0xc0, 0xa1, 'x', 0xd2, 0, 0, 0, x} }
	got := withX(1)
	if _, err := nbt.Unpack(components.Raw(got)); err == nil {
		t.Fatal("package nbt unpacked a nil")
	}
	storetest.Equal(t, "added to the nil", got.Fields().Get("a").Add(2), false)
	storetest.Equal(t, "added to the Int", got.Fields().Get("x").Add(2), true)
	if want := withX(3); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
