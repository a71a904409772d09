package blockname

import (
	"strconv"
	"strings"
)

const legacyPrefix = "legacy:"

// Legacy returns the name of a numeric Minecraft id, such as "legacy:17".
func Legacy(id int) string { return legacyPrefix + strconv.Itoa(id) }

// IsLegacy reports whether a name is that of a numeric Minecraft id.
func IsLegacy(name string) bool { return strings.HasPrefix(name, legacyPrefix) }

// legacyNames names the numeric Minecraft ids that are often seen from above.
var legacyNames = map[int]string{
	1: "stone", 2: "grass", 3: "dirt", 4: "cobblestone", 5: "planks", 6: "sapling", 7: "bedrock",
	8: "water", 9: "water", 10: "lava", 11: "lava", 12: "sand", 13: "gravel", 14: "gold ore",
	15: "iron ore", 16: "coal ore", 17: "log", 18: "leaves", 19: "sponge", 20: "glass",
	21: "lapis ore", 22: "lapis", 24: "sandstone", 26: "red bed", 30: "cobweb", 31: "tall grass",
	32: "dead bush", 35: "wool", 37: "dandelion", 38: "poppy", 39: "brown mushroom",
	40: "red mushroom", 41: "gold", 42: "iron", 43: "stone slab", 44: "stone slab", 45: "bricks",
	46: "tnt", 47: "bookshelf", 48: "mossy cobblestone", 49: "obsidian", 50: "torch", 51: "fire",
	53: "oak stairs", 54: "chest", 56: "diamond ore", 57: "diamond", 58: "crafting table",
	59: "wheat", 60: "farmland", 61: "furnace", 62: "furnace", 63: "sign", 64: "door", 65: "ladder",
	66: "rail", 67: "cobblestone stairs", 68: "sign", 78: "snow", 79: "ice", 80: "snow", 81: "cactus",
	82: "clay", 83: "sugar cane", 85: "fence", 86: "pumpkin", 87: "netherrack", 88: "soul sand",
	89: "glowstone", 95: "glass", 98: "stone bricks", 99: "brown mushroom", 100: "red mushroom",
	101: "iron bars", 102: "glass", 103: "melon", 106: "vine", 108: "brick stairs",
	109: "stone brick stairs", 110: "mycelium", 111: "lily pad", 112: "nether bricks",
	121: "end stone", 125: "wooden slab", 126: "wooden slab", 128: "sandstone stairs",
	133: "emerald", 134: "spruce stairs", 135: "birch stairs", 136: "jungle stairs",
	139: "cobblestone wall", 141: "carrots", 142: "potatoes", 155: "quartz", 159: "terracotta",
	161: "leaves", 162: "log", 168: "prismarine", 170: "hay", 171: "carpet", 172: "terracotta",
	174: "ice", 175: "tall grass", 179: "red sandstone", 208: "path", 251: "concrete",

	// Those of caves, the nether and the end, and more building blocks.
	52: "spawner", 73: "redstone ore", 74: "redstone ore", 90: "nether portal", 96: "trapdoor", 97: "stone",
	107: "fence", 113: "nether bricks", 114: "nether bricks", 115: "nether wart", 127: "cocoa", 129: "emerald ore",
	152: "redstone", 153: "nether quartz ore", 154: "hopper", 156: "quartz stairs", 160: "glass",
	163: "acacia stairs", 164: "dark oak stairs", 169: "sea lantern", 173: "coal", 180: "red sandstone",
	182: "red sandstone", 199: "chorus", 200: "chorus", 201: "purpur", 202: "purpur", 203: "purpur", 205: "purpur",
	206: "end stone", 213: "magma", 214: "nether wart", 215: "nether bricks", 216: "bone", 252: "concrete",
	166: "barrier",
}
