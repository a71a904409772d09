package heightmap

import (
	"image/color"
	"strings"
)

// A palette gives colours to phrases. The first that matches wins, so the
// particular comes before the general.
type palette []struct {
	rgb     uint32
	phrases string // separated by commas
}

func (p palette) first(match func(phrase string) bool) (c color.RGBA, phrase string, found bool) {
	for _, entry := range p {
		for phrase := range strings.SplitSeq(entry.phrases, ",") {
			if match(phrase) {
				return color.RGBA{uint8(entry.rgb >> 16), uint8(entry.rgb >> 8), uint8(entry.rgb), 255}, phrase, true
			}
		}
	}
	return color.RGBA{}, "", false
}

// exceptions are the Minecraft blocks whose words would suggest a wrong colour.
var exceptions = palette{
	{0x716c89, "light blue terracotta"}, {0x876b62, "light gray terracotta"}, {0xd1b2a1, "white terracotta"},
	{0xa15325, "orange terracotta"}, {0x95586c, "magenta terracotta"}, {0xba8523, "yellow terracotta"},
	{0x677535, "lime terracotta"}, {0xa14e4e, "pink terracotta"}, {0x392a23, "gray terracotta"},
	{0x575b5b, "cyan terracotta"}, {0x764656, "purple terracotta"}, {0x4a3b5b, "blue terracotta"},
	{0x4d3323, "brown terracotta"}, {0x4c532a, "green terracotta"}, {0x8f3d2e, "red terracotta"},
	{0x251610, "black terracotta"},

	{0x96703c, "dead bush,leaf litter,hanging root,cocoa"},
	{0xc4ac70, "dry grass,bamboo plank,bamboo slab,bamboo stair,bamboo mosaic,scaffolding"},
	{0x837c78, "dead tube,dead brain,dead bubble,dead fire,dead horn"},
	{0x7c8676, "pale oak leaves,pale moss,pale hanging moss,lichen"},
	{0xe2d8d4, "pale oak,mushroom stem,birch log,birch wood,end rod"},
	{0x343c28, "dried kelp"},
	{0xe4e8dc, "daisy,bluet,lily of the valley"},
	{0x4c78d8, "cornflower,blue orchid,tube coral"},
	{0x8e6b50, "packed mud,mud brick"},

	{0x7c4642, "nether quartz ore,nether gold ore"},
	{0x34181e, "nether brick"},
	{0x8c1414, "nether wart,weeping vine,crimson nylium,crimson root,crimson fungus"},
	{0x14967e, "warped wart,twisting vine,nether sprout"},
	{0x7020c8, "nether portal"},
	{0x48c4cc, "soul fire,soul torch,soul wall torch,soul lantern,soul campfire"},
	{0x94421e, "magma"},

	{0xb4d0c8, "sea lantern"},
	{0x6c996e, "weathered"},
	{0xa17e68, "exposed"},
	{0x4a4a4e, "cauldron,hopper,chain,spawner,netherite"},
}

var dyes = palette{
	{0x5ab4e0, "light blue"}, {0xa3a39c, "light gray,silver"},
	{0xeef0f0, "white"}, {0xf07f1c, "orange"}, {0xc04ab8, "magenta"}, {0xf7cd30, "yellow"},
	{0x78c020, "lime"}, {0xf090b0, "pink"}, {0x4a5054, "gray"}, {0x169098, "cyan"},
	{0x7f30b0, "purple"}, {0x3040a8, "blue"}, {0x74492a, "brown"}, {0x587420, "green"},
	{0xb01e1a, "red"}, {0x121216, "black"},
}

// dyeable lists the materials that take their colour from a dye in their name.
var dyeable = palette{
	{0x7a4a36, "terracotta,clay"},
	{0xb8d8e4, "glass"},
	{0x9c9a96, "wool,concrete,carpet,bed,banner,shulker,candle,tulip,mushroom"},
}

var materials = palette{
	// Water, and what grows under it.
	{0x3f8a3c, "lily pad"},
	{0x3f76c8, "water,ocean,river,kelp"},
	{0xe8681c, "lava,fire"},
	{0xe8eef4, "snow,cloud"},
	{0xa4c8f0, "ice"},

	// Plants.
	{0xe8b0c8, "cherry leaves,petal"},
	{0x35603c, "spruce leaves,pine leaves"},
	{0x689448, "birch leaves"},
	{0x3f7d32, "leaves,leaf,foliage,bush,vine,sapling,cactus,azalea,hedge"},
	{0xa89060, "path,road,trail"},
	{0x72a84c, "grass,fern,moss,turf,meadow,sugar cane,reed"},
	{0xe6c83c, "dandelion,sunflower,sponge"},
	{0xc8483c, "poppy,rose,tnt,redstone"},
	{0xc88cc0, "flower,lilac,peony,allium,orchid,coral,spore blossom"},
	{0xcfb04a, "wheat,hay,straw,thatch,honey,honeycomb,beehive,bee nest"},
	{0xd8841e, "pumpkin,carrot,resin,shroomlight"},
	{0x7ba337, "melon,potatoes,beetroot,bamboo,slime,pickle"},
	{0xa8805c, "mushroom"},

	// Ground.
	{0x54402f, "soul sand,soul soil,mud,podzol,farmland"},
	{0xbe6a30, "red sand,red sandstone"},
	{0xd6c692, "sandstone,end stone"},
	{0xe2d5a2, "sand,beach"},
	{0x8c6644, "dirt,soil,earth"},
	{0x7a6a74, "mycelium"},
	{0x8e8884, "gravel,pebble"},
	{0x9c6248, "terracotta,hardened clay"},
	{0xa2a8b4, "clay"},

	// Rock, ore and metal.
	{0x54545c, "deepslate"},
	{0x8a8886, "ore"},
	{0x8a6e5e, "dripstone,ancient debris"},
	{0x10303a, "sculk"},
	{0x72866a, "mossy"},
	{0x743434, "netherrack,nether,crimson"},
	{0x2c807c, "warped"},
	{0x262034, "obsidian,coal"},
	{0x4c4c54, "bedrock,basalt,blackstone,shadowrock,asphalt"},
	{0x9c6e5a, "granite"},
	{0xe6e2da, "quartz,marble,diorite,calcite,bone"},
	{0x5ea496, "prismarine,oxidized"},
	{0xf4d478, "glowstone,lantern,torch,lamp,froglight"},
	{0xf0cc44, "gold"},
	{0x6cdcd4, "diamond"},
	{0x3cc468, "emerald"},
	{0x2c4c9c, "lapis"},
	{0x9c78b4, "amethyst,purpur,chorus"},
	{0xc0704e, "copper"},
	{0xc4c6ca, "iron,steel,metal,rail,anvil"},
	{0x868686, "cobblestone,cobble,furnace,dispenser,dropper,observer,piston,repeater,comparator"},
	{0x787e88, "slate,shale,tuff"},
	{0x969694, "stone,rock,andesite,castle"},
	{0xa45c4a, "brick,roof"},
	{0xb8b6b0, "concrete,cement,plaster"},
	{0xc0dee8, "glass,window"},
	{0xe8e8e4, "wool,carpet,cobweb"},

	// Wood.
	{0x6e5434, "log,trunk,bark"},
	{0x503822, "dark oak"},
	{0x7a5a36, "spruce,pine"},
	{0xccba82, "birch"},
	{0xac5e36, "acacia,mangrove"},
	{0xdcb0a8, "cherry"},
	{0xb48e58, "plank,wood,wooden,timber,oak,jungle"},
	{0xb07a30, "chest,barrel,crate,bookshelf,crafting"},
}

// shapes are a last resort: a word like "door" only hints at the material.
var shapes = palette{
	{0xb48e58, "sign,door,trapdoor,fence,ladder,bed"},
	{0x969694, "wall,slab,stair,floor,tile,pavement"},
}
