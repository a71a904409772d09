package heightmap_test

import (
	"image/color"
	"testing"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/voxel"
)

func difference(a, b color.RGBA) int {
	apart := func(u, v uint8) int { return int(max(u, v) - min(u, v)) }
	return max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B))
}

func TestCommonNamesLookLikeTheirMaterial(t *testing.T) {
	for want, names := range map[color.RGBA][]string{
		{114, 168, 76, 255}:  {"grass", "grass-block", "GrassBlock", "minecraft:grass_block[snowy=false]", "legacy:2", "tallgrass"},
		{63, 118, 200, 255}:  {"water-still", "minecraft:water[level=0]", "legacy:9", "minecraft:seagrass", "minecraft:light[level=3,waterlogged=true]"},
		{63, 125, 50, 255}:   {"oak-leaves", "minecraft:oak_leaves[distance=1,waterlogged=true]", "legacy:18"},
		{226, 213, 162, 255}: {"sand", "legacy:12"},
		{150, 150, 148, 255}: {"stone", "stone-bricks", "limestone", "castle_wall"},
		{232, 238, 244, 255}: {"snow", "minecraft:snow[layers=1]"},
		{140, 102, 68, 255}:  {"dirt", "coarse dirt", "topsoil"},
		{180, 142, 88, 255}:  {"wood", "oak-planks", "minecraft:oak_stairs[facing=east]"},
		{171, 61, 57, 255}:   {"red_wool", "minecraft:red_concrete", "carpet-red"},
		{150, 112, 60, 255}:  {"minecraft:dead_bush", "legacy:32", "minecraft:leaf_litter[segment_amount=2]"},
		{124, 70, 66, 255}:   {"minecraft:nether_quartz_ore", "legacy:153"},
		{140, 20, 20, 255}:   {"minecraft:weeping_vines_plant", "minecraft:nether_wart_block", "minecraft:crimson_nylium"},
		{84, 87, 91, 255}:    {"minecraft:cyan_terracotta", "minecraft:deepslate_iron_ore", "minecraft:cobbled_deepslate"},
		{106, 173, 205, 255}: {"minecraft:light_blue_wool"},
	} {
		for _, name := range names {
			if got := heightmap.DefaultColor(7, name); difference(got, want) > 16 || got.A != 255 {
				t.Errorf("%s is %v, want about %v", name, got, want)
			}
		}
	}
}

func TestOtherColoursAreStableAndDistinct(t *testing.T) {
	if a, b := heightmap.DefaultColor(1, "mod:flux[on=true]"), heightmap.DefaultColor(2, "mod:flux[on=false]"); a != b {
		t.Errorf("one block has the colours %v and %v", a, b)
	}
	if a, b := heightmap.DefaultColor(1, "flux"), heightmap.DefaultColor(1, "rune"); a == b {
		t.Errorf("two names have the colour %v", a)
	}
	for id := voxel.BlockID(1); id < 1000; id++ {
		if a, b := heightmap.DefaultColor(id, ""), heightmap.DefaultColor(id+1, ""); difference(a, b) < 30 || a.A != 255 {
			t.Fatalf("id %d is %v and the next is %v", id, a, b)
		}
	}
}
