package heightmap

import (
	"hash/fnv"
	"image/color"
	"math"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/voxel"
)

// DefaultColor returns an opaque colour for a block that has none of its own.
//
// Common materials are recognised by the words of the name, whatever its case,
// separators, namespace and state: "grass-block", "minecraft:oak_leaves[distance=1]".
// "legacy:2" is a numeric Minecraft id. Any other name gets a colour that depends
// on the name alone, and only an empty name gets one that depends on the id.
func DefaultColor(id voxel.BlockID, name string) color.RGBA {
	if name == "" {
		// The golden ratio keeps the hues of any few consecutive ids far apart.
		_, hue := math.Modf(0.7 + float64(id)*math.Phi)
		return muted(hue, float64(id%3)/2)
	}
	words := wordsOf(name)
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(words)) // a hash never fails
	sum := hash.Sum32()
	a, b := float64(sum&0xffff)/0x10000, float64(sum>>16)/0x10000

	c, phrase, found := materialOf(words)
	if !found {
		return muted(a, b)
	}
	switch rest := strings.Replace(words, phrase, "", 1); {
	case strings.TrimSpace(rest) == "":
		return c
	case has(rest, "dark"):
		return picture.Scaled(c, 0.68+0.08*b)
	case has(rest, "light"):
		return picture.Scaled(c, 1.08+0.08*b)
	default:
		return picture.Scaled(c, 0.93+0.12*b) // so that two kinds of stone can be told apart
	}
}

// wordsOf returns the words of a name in lower case, with a space on both sides of each.
func wordsOf(name string) string {
	if blockname.IsWater(name) {
		name = "water"
	}
	return " " + strings.ReplaceAll(blockname.Words(name), "grey", "gray") + " "
}

// has reports whether words hold a phrase, or its plural.
func has(words, phrase string) bool {
	return strings.Contains(words, " "+phrase+" ") || strings.Contains(words, " "+phrase+"s ")
}

// materialOf returns the colour that words suggest, and the phrase that did.
func materialOf(words string) (c color.RGBA, phrase string, found bool) {
	inWords := func(phrase string) bool { return has(words, phrase) }
	if c, phrase, found = exceptions.first(inWords); found {
		return c, phrase, true
	}
	if dye, phrase, found := dyes.first(inWords); found {
		if base, _, found := dyeable.first(inWords); found {
			return picture.Mixed(dye, base, 0.25), phrase, true
		}
	}
	if c, phrase, found = materials.first(inWords); found {
		return c, phrase, true
	}
	// Compounds end in their material: "limestone", "topsoil". Short endings
	// are skipped, since they would mostly match by chance.
	if c, phrase, found = materials.first(func(p string) bool { return len(p) > 3 && strings.Contains(words, p+" ") }); found {
		return c, phrase, true
	}
	if c, phrase, found = dyes.first(inWords); found {
		return c, phrase, true
	}
	return shapes.first(inWords)
}

// muted returns a soft colour, from a hue and a lightness between 0 and 1.
func muted(hue, lightness float64) color.RGBA {
	channel := func(third float64) uint8 {
		return uint8(120 + 45*lightness + 42*math.Cos(2*math.Pi*(hue-third/3)))
	}
	return color.RGBA{channel(0), channel(1), channel(2), 255}
}
