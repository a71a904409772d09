package store_test

import (
	"fmt"
	"testing"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func registerAll(t *testing.T, tx *store.Tx, names ...string) {
	t.Helper()
	for _, name := range names {
		_, err := tx.RegisterBlock(schema.BlockType{Name: name, NotSurface: name == "fern"})
		check(t, err)
	}
}

func copyBox(t *testing.T, tx *store.Tx, b voxel.Box) *store.Clipboard {
	t.Helper()
	c, err := tx.Copy(b)
	check(t, err)
	return c
}

// garden returns a row of stone with a sign, a fern, the unnamed id 3 and air. A block
// called "secret" lies beside it.
func garden(t *testing.T) (c *store.Clipboard) {
	t.Helper()
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		registerAll(t, tx, "stone", "fern")
		check(t, tx.SetBlockType(schema.BlockType{ID: 9, Name: "secret"}))
		check(t, tx.WriteBox(box(-2, 5, 0, 3, 6, 1), []voxel.Cell{stone.WithMeta(7), voxel.Block(2), voxel.Block(3), voxel.Empty, voxel.Block(9)}))
		check(t, tx.SetComponent(voxel.At(-2, 5, 0), "sign", "hello"))
		c = copyBox(t, tx, box(-2, 5, 0, 2, 6, 1))
	})
	return c
}

// wantGardenByName pastes a garden into a world whose ids differ.
func wantGardenByName(t *testing.T, c *store.Clipboard, o store.PasteOptions) {
	t.Helper()
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		registerAll(t, tx, "tnt", "stone")
		check(t, tx.Poke(voxel.At(3, 0, 0), voxel.Block(1)))
		o.SkipAir = true
		check(t, tx.Paste(c, voxel.Pos{}, &o))
		for x, want := range []voxel.Cell{voxel.Block(2).WithMeta(7), voxel.Block(4), voxel.Block(3), voxel.Block(1)} {
			wantCell(t, tx, voxel.At(x, 0, 0), want)
		}
		wantComponent(t, tx, voxel.Pos{}, "sign", "hello")
		blocks, err := tx.BlockTable()
		check(t, err)
		fern, _ := blocks.Type(4)
		equal(t, "the new type", fern.Equal(schema.BlockType{ID: 4, Name: "fern", NotSurface: true}), true)
		_, added := blocks.Lookup("secret")
		equal(t, "a block outside the box was named", added, false)
	})
}

func TestPasteMatchesBlocksByNameOnlyIfAsked(t *testing.T) {
	c := garden(t)
	wantGardenByName(t, c, store.PasteOptions{ByName: true})
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		registerAll(t, tx, "tnt", "stone")
		check(t, tx.Paste(c, voxel.Pos{}, nil))
		wantCell(t, tx, voxel.Pos{}, voxel.Block(1).WithMeta(7))
		both := &store.PasteOptions{ByName: true, Remap: func(id voxel.BlockID) voxel.BlockID { return id }}
		equal(t, "ByName with Remap is refused", tx.Paste(c, voxel.Pos{}, both) != nil, true)
	})
}

func TestReorientGetsTheIDsOfTheWorldPastedInto(t *testing.T) {
	c := garden(t)
	update(t, newWorld(t, nil), func(tx *store.Tx) {
		registerAll(t, tx, "tnt", "stone")
		var seen []voxel.BlockID
		check(t, tx.Paste(c, voxel.Pos{}, &store.PasteOptions{
			ByName: true, Orientation: store.Orientation{Turns: 1},
			Reorient: func(cell voxel.Cell, o store.Orientation) voxel.Cell {
				equal(t, "+x turned", o.Direction(voxel.At(1, 0, 0)), voxel.At(0, 0, 1))
				seen = append(seen, cell.ID())
				return cell.WithID(100 + cell.ID())
			},
		}))
		equal(t, "ids", fmt.Sprint(seen), "[2 4 3]")
		wantCell(t, tx, voxel.Pos{}, voxel.Block(102).WithMeta(7))
		wantComponent(t, tx, voxel.Pos{}, "sign", "hello")
		check(t, tx.Paste(c, voxel.Pos{}, &store.PasteOptions{
			Orientation: store.Orientation{MirrorX: true, MirrorZ: true, Turns: 2},
			Reorient:    func(voxel.Cell, store.Orientation) voxel.Cell { panic("nothing has turned") },
		}))
	})
}

func TestEveryOrientationMovesCellsAndComponentsAcrossTheSeam(t *testing.T) {
	w := newWorld(t, &store.Options{Shape: schema.Shape{SizeX: 256, SizeZ: 256}})
	source, corner := box(70, 31, 90, 107, 33, 100), voxel.At(-5, -1, -7)
	cellAt := func(p voxel.Pos) voxel.Cell { return voxel.Block(voxel.BlockID(source.Index(p) % 500)) }
	// moved mirrors and turns a position within its box, one step at a time.
	moved := func(p voxel.Pos, o store.Orientation) voxel.Pos {
		p, size := p.Sub(source.Min), source.Size()
		if o.MirrorX {
			p.X = size.X - 1 - p.X
		}
		if o.MirrorZ {
			p.Z = size.Z - 1 - p.Z
		}
		for range o.Turns + 4 {
			p.X, p.Z, size.X, size.Z = size.Z-1-p.Z, p.X, size.Z, size.X
		}
		return corner.Add(p)
	}
	sign := source.Min.Add(voxel.At(3, 1, 2))
	update(t, w, func(tx *store.Tx) {
		for p := range source.All() {
			check(t, tx.Poke(p, cellAt(p)))
		}
		check(t, tx.SetComponent(sign, "sign", "hello"))
		c := copyBox(t, tx, source)
		for i := range 6 * 8 {
			o := store.PasteOptions{Orientation: store.Orientation{MirrorX: i&1 != 0, MirrorZ: i&2 != 0, Turns: i/8 - 1}, SkipAir: i&4 != 0}
			air, solid := moved(source.Min, o.Orientation), moved(sign, o.Orientation)
			wantErr(t, tx.Savepoint(func() error {
				check(t, tx.SetComponent(air, "old", "x"))
				check(t, tx.SetComponent(solid, "old", "x"))
				check(t, tx.Paste(c, corner, &o))
				for p := range source.All() {
					wantCell(t, tx, moved(p, o.Orientation), cellAt(p))
				}
				wantComponent(t, tx, solid, "sign", "hello")
				wantComponent(t, tx, solid, "old", "")
				wantComponent(t, tx, air, "old", map[bool]string{true: "x"}[o.SkipAir])
				return errRollback
			}), errRollback)
		}
	})
}
