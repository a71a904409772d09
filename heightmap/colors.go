package heightmap

import (
	"hash/fnv"
	"image/color"
	"math"
	"strconv"
	"strings"
	"unicode"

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
		return scaled(c, 0.68+0.08*b)
	case has(rest, "light"):
		return scaled(c, 1.08+0.08*b)
	default:
		return scaled(c, 0.93+0.12*b) // so that two kinds of stone can be told apart
	}
}

// wordsOf returns the words of a name in lower case, with a space on both sides of each.
func wordsOf(name string) string {
	name, _, _ = strings.Cut(name, "[")
	if space, rest, found := strings.Cut(name, ":"); found {
		name = rest
		if n, err := strconv.Atoi(rest); err == nil && space == "legacy" && legacyNames[n] != "" {
			name = legacyNames[n]
		}
	}
	var words strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsLower(last) && unicode.IsUpper(r) || unicode.IsLetter(last) && unicode.IsDigit(r) {
			words.WriteByte(' ')
		}
		if last = r; !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return " " + strings.Join(strings.Fields(strings.ReplaceAll(words.String(), "grey", "gray")), " ") + " "
}

// has reports whether words hold a phrase, or its plural.
func has(words, phrase string) bool {
	return strings.Contains(words, " "+phrase+" ") || strings.Contains(words, " "+phrase+"s ")
}

// materialOf returns the colour that words suggest, and the phrase that did.
func materialOf(words string) (c color.RGBA, phrase string, found bool) {
	inWords := func(phrase string) bool { return has(words, phrase) }
	if dye, phrase, found := dyes.first(inWords); found {
		if base, _, found := dyeable.first(inWords); found {
			return blend(dye, base), phrase, true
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

// blend returns three parts of a dye mixed with one part of the base colour.
func blend(dye, base color.RGBA) color.RGBA {
	mix := func(d, b uint8) uint8 { return uint8((3*int(d) + int(b)) / 4) }
	return color.RGBA{mix(dye.R, base.R), mix(dye.G, base.G), mix(dye.B, base.B), 255}
}

// muted returns a soft colour, from a hue and a lightness between 0 and 1.
func muted(hue, lightness float64) color.RGBA {
	channel := func(third float64) uint8 {
		return uint8(120 + 45*lightness + 42*math.Cos(2*math.Pi*(hue-third/3)))
	}
	return color.RGBA{channel(0), channel(1), channel(2), 255}
}
