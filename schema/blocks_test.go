package schema_test

import (
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

func reencode(t *testing.T, table *schema.BlockTable) *schema.BlockTable {
	t.Helper()
	data, err := table.AppendBinary(nil)
	decoded := new(schema.BlockTable)
	if err := errors.Join(err, decoded.UnmarshalBinary(data)); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(slices.Collect(decoded.All()), slices.Collect(table.All()), schema.BlockType.Equal) ||
		!maps.Equal(maps.Collect(decoded.Names()), maps.Collect(table.Names())) {
		t.Fatal("the table changed")
	}
	return decoded
}

func FuzzBlockTableDecodesOrIsCorrupt(f *testing.F) {
	var table schema.BlockTable
	for _, t := range []schema.BlockType{
		{ID: 7, Name: "grass", Color: color.RGBA{G: 200, A: 255}}, {ID: 3, Name: "grass", NotSurface: true},
		{ID: 5, Name: "rock"}, {ID: 5, Name: "stone", Properties: components.Raw{0x80}},
	} {
		if err := table.Set(t); err != nil {
			f.Fatal(err)
		}
		data, _ := table.AppendBinary(nil)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var table schema.BlockTable
		if err := table.UnmarshalBinary(data); err == nil {
			reencode(t, &table)
		} else if !errors.Is(err, errs.ErrCorrupt) {
			t.Fatal(err)
		}
	})
}

func TestATableFilledToItsLimitInAnyOrderCanBeReadBack(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a gigabyte")
	}
	var table schema.BlockTable
	var err error
	for id, size := 100, 15<<20; err == nil; id, size = id-1, 14<<20 {
		properties, _ := components.Marshal(make([]byte, size))
		err = table.Set(schema.BlockType{ID: voxel.BlockID(id), Name: fmt.Sprint(id), Properties: properties})
	}
	if !errors.Is(err, errs.ErrTooLarge) || reencode(t, &table).Len() != 18 {
		t.Errorf("%d types, then %v", table.Len(), err)
	}
}
