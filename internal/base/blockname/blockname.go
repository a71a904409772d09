// Package blockname reads what a block's name says of it. A name may have a namespace
// and a state, as "minecraft:oak_log[axis=y]" does.
package blockname

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Stateless returns a name without its state.
func Stateless(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

// Words returns the words of a name, without its namespace and state, in lower case and
// with one space between them. "mod:GrassBlock2" gives "grass block 2", and the numeric
// Minecraft id "legacy:3" gives "dirt".
func Words(name string) string {
	name = Stateless(name)
	if _, rest, found := strings.Cut(name, ":"); found {
		legacy := IsLegacy(name)
		name = rest
		if n, err := strconv.Atoi(rest); err == nil && legacy && legacyNames[n] != "" {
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
	return strings.Join(strings.Fields(words.String()), " ")
}

// IsInvisible reports whether a name is that of a Minecraft block in whose place a player sees nothing.
func IsInvisible(name string) bool { return hasNoModel(name) && !isWaterlogged(name) }

// IsWater reports whether a block looks like water from above, as what grows under water does.
func IsWater(name string) bool {
	return slices.Contains(waters, Words(name)) || hasNoModel(name) && isWaterlogged(name)
}

var waters = []string{
	"water", "water still", "still water", "water flow", "water flowing", "flowing water", "water source",
	"seagrass", "tall seagrass", "kelp", "kelp plant", "bubble column",
}

func hasNoModel(name string) bool {
	block, found := strings.CutPrefix(Stateless(name), "minecraft:")
	return found && slices.Contains([]string{"air", "cave_air", "void_air", "barrier", "light", "structure_void"}, block)
}

func isWaterlogged(name string) bool { return strings.Contains(name, "waterlogged=true") }
