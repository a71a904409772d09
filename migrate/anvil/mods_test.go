package anvil_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

// plane holds some bits of a number for each cell.
func plane(bits, shift int, value func(i int) int) (a nbt.ByteArray) {
	if bits == 4 {
		return nibbles(func(i int) int { return value(i) >> shift })
	}
	for i := range 4096 {
		if bits == 8 {
			a = append(a, byte(value(i)>>shift))
		} else {
			a = binary.BigEndian.AppendUint16(a, uint16(value(i)))
		}
	}
	return a
}

func numericRegion(section tags) regionFile {
	return regionOf(0, 0, oldColumn(0, 0, 0, tags{"Sections": list(section.with(tags{"Y": nbt.Byte(0)}))}))
}

func TestExtendedIDsOfEveryMod(t *testing.T) {
	type values = func(int) int
	for name, c := range map[string]struct {
		idBits, dataBits int
		section          func(id, data values) tags
	}{
		"EndlessIDs": {24, 16, func(id, data values) tags {
			return tags{
				"Blocks": plane(8, 0, id), "Add": plane(4, 8, id), "BlocksB2Hi": plane(4, 12, id), "BlocksB3": plane(8, 16, id),
				"Data": plane(4, 0, data), "Data1High": plane(4, 4, data), "Data2": plane(8, 8, data),
			}
		}},
		"NotEnoughIDs": {16, 4, func(id, data values) tags { return tags{"Blocks16": plane(16, 0, id), "Data": plane(4, 0, data)} }},
		"NotEnoughIDs beside the game's arrays": {16, 16, func(id, data values) tags {
			return tags{
				"Blocks16": plane(16, 0, id), "Data16": plane(16, 0, data),
				"Blocks": plane(8, 0, always(7)), "Add": nibbles(always(7)), "Data": nibbles(always(7)),
			}
		}},
		"NotEnoughIDs for 1.12": {16, 4, func(id, data values) tags {
			return tags{"Blocks": plane(8, 0, id), "Add": plane(4, 8, id), "Add2": plane(4, 12, id), "Data": plane(4, 0, data)}
		}},
		"JustEnoughIDs": {27, 4, func(id, data values) tags {
			states, entry := make(nbt.IntArray, 4096), func(i int) int { return 4095 - i }
			for i := range states {
				states[entry(i)] = int32(id(i)<<4 | data(i))
			}
			return tags{"Palette": states, "Blocks": plane(8, 4, entry), "Data": plane(4, 0, entry)}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			// Every bit of the id meets every bit of the data, and zero.
			id := func(i int) int { return 1 << (i % (c.idBits + 1)) >> 1 }
			data := func(i int) int { return 1 << (i / 32 % (c.dataBits + 1)) >> 1 }
			r := imported(t, worldOf(t, numericRegion(c.section(id, data))), nil)
			for i, cell := range r.section(0, 0, 0) {
				want, meta := fmt.Sprint("legacy:", id(i)), data(i)
				if meta > 255 {
					want, meta = fmt.Sprintf("%s[data=%d]", want, meta), 0
				}
				if id(i) == 0 {
					want = "minecraft:air"
				}
				if got := r.nameOf(cell.ID()); got != want || int(cell.Meta()) != meta {
					t.Fatalf("cell %d is %s with meta %d, want %s with %d", i, got, cell.Meta(), want, meta)
				}
			}
		})
	}
}

func TestAnUnknownKeyThatMayChangeTheBlocksIsDamage(t *testing.T) {
	sound, ones := solid(0, "test:sound"), nibbles(always(1))
	for key, section := range map[string]tags{
		"BlocksB4":           sound.with(tags{"BlocksB4": nbt.ByteArray{1}}),
		"Blocks16":           sound.with(tags{"Blocks16": plane(16, 0, always(1))}),
		"Meta":               sound.with(tags{"Meta": nbt.Int(1)}),
		"mod:high":           sound.with(tags{"mod:high": ones}),
		"mod":                sound.with(tags{"mod": tags{"high": nbt.List{ones}}.nbt()}),
		"block_states.extra": sound.with(tags{"block_states": tags{"palette": palette("test:sound"), "extra": nbt.Int(1)}.nbt()}),
		"palette.val":        section(0, list(tags{"Name": nbt.String("test:sound"), "val": nbt.Short(3)}), nil),
	} {
		source := worldOf(t, regionOf(0, 0, column(0, 0, section, section.with(tags{"Y": nbt.Byte(1)}))))
		wantDamage(t, source, "section 0", fmt.Sprintf("%q may change what the blocks are", key))
		if err := refused(t, source, nil); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%v is not ErrUnsupported", err)
		}
	}
	_ = refused(t, worldOf(t, numericRegion(tags{"Add": ones})), nil, `"Add" may change`)
}

func TestOtherUnknownKeysGetANote(t *testing.T) {
	ones := nibbles(always(1))
	harmless := tags{
		"starlight.blocklight_state": nbt.Int(2), "RedColorArray": ones, "BlocksB4": nibbles(always(0)), "mod:heat": nbt.IntArray{1},
		"Blocks": plane(8, 0, always(1)),
	}
	r := imported(t, worldOf(t, regionOf(0, 0, column(0, 0, solid(0, "test:a").with(harmless)))), nil)
	r.wantBlock(0, 0, 0, "test:a")
	for key := range harmless {
		r.wantNotes(fmt.Sprintf("section key %q in 1", key))
	}
}

func TestForgeGivesNumericBlocksAFurtherName(t *testing.T) {
	entries := func(mark string) nbt.List {
		var all []tags
		for id, name := range map[int]string{0: "minecraft:air", 1: "minecraft:stone", 2: "mod:ore", 4: strings.Repeat("a", 1025), 9: "mod:unused"} {
			all = append(all, tags{"K": nbt.String(mark + name), "V": nbt.Int(id)})
		}
		return list(all...)
	}
	registry := func(name string) tags {
		items := tags{"ids": list(tags{"K": nbt.String("mod:item"), "V": nbt.Int(3)})}
		return tags{"Registries": tags{name: tags{"ids": entries("")}.nbt(), "minecraft:items": items.nbt()}.nbt()}
	}
	// The second column has been upgraded, and has a block state of one of the names.
	region := numericRegion(tags{
		"Blocks": plane(8, 0, func(i int) int { return i % 5 }), "Data16": plane(16, 0, func(i int) int { return i / 2048 * 300 }),
	}).add(1, 0, column(1, 0, solid(0, "minecraft:stone")))
	for version, fml := range map[string]tags{
		"1.7":  {"ItemData": append(entries("\x01"), tags{"K": nbt.String("\x02mod:item"), "V": nbt.Int(3)}.nbt())},
		"1.8":  registry("fml:blocks"),
		"1.12": registry("minecraft:blocks"),
	} {
		r := imported(t, files{"region/r.0.0.mca": region, "level.dat": tags{"FML": fml.nbt()}.bytes()}.folder(t), nil)
		further := map[string]string{}
		for name, id := range r.table.Names() {
			if name != r.nameOf(id) {
				further[name] = r.nameOf(id)
			}
		}
		want := map[string]string{"mod:ore": "legacy:2", "mod:ore[data=300]": "legacy:2[data=300]", "minecraft:stone[data=300]": "legacy:1[data=300]"}
		if diff := cmp.Diff(want, further); diff != "" {
			t.Errorf("%s: %s", version, diff)
		}
		r.wantNotes(`legacy:2 is "mod:ore"`)
	}
}

func TestAModsBlockWithTheNumberOfTheBarrierIsSurface(t *testing.T) {
	level := tags{"FML": tags{"ItemData": list(tags{"K": nbt.String("\x01mod:marble"), "V": nbt.Int(166)})}.nbt()}
	region := numericRegion(tags{"Blocks": plane(8, 0, always(166))})
	r := imported(t, files{"region/r.0.0.mca": region, "level.dat": level.bytes()}.folder(t), nil)
	r.view(func(tx *store.Tx) {
		if top := must(tx.Surface(0, 0)); r.nameOf(top.ID) != "legacy:166" {
			t.Errorf("the surface is %v", top)
		}
	})
}
