package hytopia

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/schema"
)

// A texture is one that both the game's default assets and its editor have. The game stops at
// a type whose texture it lacks, so these are the only ones that an export can safely choose.
type texture string

var (
	// folderTextures have an image for each face. Any other is one image.
	folderTextures = textures("TNT birch-log farmland grass-block hay-block oak-log sandstone spruce-log")

	// plainTextures are of nearly one colour, which their names give.
	plainTextures = textures(`stone deepslate dirt sand oak-planks spruce-planks
		black-concrete blue-concrete brown-concrete cyan-concrete gray-concrete green-concrete light-blue-concrete
		light-gray-concrete lime-concrete magenta-concrete orange-concrete pink-concrete purple-concrete red-concrete
		white-concrete yellow-concrete`)

	// namedTextures are chosen by a part of a name, as liquids are not. Of two that match as many words, the earlier wins.
	namedTextures = slices.Concat(textures(`ice snow grass glass cobblestone bricks andesite granite diorite
		azalea-flowering-leaves azalea-leaves birch-leaves cherry-leaves dark-oak-leaves jungle-leaves oak-leaves spruce-leaves
		birch-planks brown-mushroom-block red-mushroom-block mushroom-stem magma-block
		cobbled-deepslate mossy-cobblestone mossy-stone-bricks stone-bricks smooth-stone
		coal-block diamond-block emerald-block gold-block iron-block coal-ore diamond-ore emerald-ore gold-ore iron-ore
		deepslate-coal-ore deepslate-diamond-ore deepslate-emerald-ore deepslate-gold-ore deepslate-iron-ore
		glass-black glass-blue glass-brown glass-green glass-light-blue glass-light-gray glass-lime glass-magenta
		glass-orange glass-pink glass-purple glass-red glass-white glass-yellow`), folderTextures, plainTextures)
)

// kindTextures are for a word that no texture has alone.
var kindTextures = []struct {
	word    string
	texture texture
}{
	{"leaves", "oak-leaves"}, {"vine", "oak-leaves"}, {"log", "oak-log"}, {"fern", "grass"}, {"moss", "grass"},
	{"birch", "birch-planks"}, {"wood", "oak-log"}, {"ore", "stone"}, {"barrier", "glass"},
}

func textures(names string) (list []texture) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, texture(name))
	}
	return list
}

// textureFor returns the texture that has the most words of a type's name and no others, or else
// the one that is nearest to its colour.
func textureFor(t schema.BlockType) (best texture) {
	if t.Name == "" {
		return plainTextures[int(t.ID)%len(plainTextures)] // so that neighbouring ids can be told apart
	}
	if blockname.IsWater(t.Name) {
		return "water"
	}
	if words := blockname.Words(t.Name); words == "lava" || words == "flowing lava" {
		return "lava"
	}
	words, most := singularWords(t.Name), 0
	lacks := func(word string) bool { return !slices.Contains(words, word) }
	for _, candidate := range namedTextures {
		if needed := singularWords(string(candidate)); len(needed) > most && !slices.ContainsFunc(needed, lacks) {
			best, most = candidate, len(needed)
		}
	}
	for _, kind := range kindTextures {
		if best == "" && !lacks(singularWords(kind.word)[0]) {
			best = kind.texture
		}
	}
	if best != "" {
		return best
	}
	return nearestTo(cmp.Or(t.Color, heightmap.DefaultColor(t.ID, t.Name)))
}

func singularWords(name string) []string {
	words := strings.Fields(blockname.Words(name))
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, "s")
	}
	return words
}

func nearestTo(c color.RGBA) (best texture) {
	square := func(u, v uint8) int { return (int(u) - int(v)) * (int(u) - int(v)) }
	least := math.MaxInt
	for _, candidate := range plainTextures {
		d := heightmap.DefaultColor(0, string(candidate))
		if distance := square(c.R, d.R) + square(c.G, d.G) + square(c.B, d.B); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// uri returns the game's name for t.
func (t texture) uri() string {
	if slices.Contains(folderTextures, t) {
		return "blocks/" + string(t)
	}
	return "blocks/" + string(t) + ".png"
}

// sides returns the editor's path for each face of t. It does not follow the textureUri of a custom type.
func (t texture) sides() fields {
	sides := fields{}
	for _, face := range []string{"+x", "-x", "+y", "-y", "+z", "-z"} {
		path := "./assets/" + t.uri()
		if slices.Contains(folderTextures, t) {
			path += "/" + face + ".png"
		}
		sides[face] = quote(path)
	}
	return sides
}
