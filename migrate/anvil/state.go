package anvil

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

const airName = "minecraft:air"

// isAirLike reports whether a block is a kind of air.
func isAirLike(name string) bool {
	return name == airName || name == "minecraft:cave_air" || name == "minecraft:void_air"
}

// stateName returns the block type's name for a palette entry, and whether the entry
// stands for its block's default properties without listing them.
func stateName(entry nbt.Value) (name string, implicitProperties bool, err error) {
	c, _ := entry.(nbt.Compound)
	if len(c) == 1 && c[0].Name == "" {
		entry = c[0].Value // The game wraps a string to put it in a list of compounds.
		c, _ = entry.(nbt.Compound)
	}
	block, implicitProperties := entry.(nbt.String)
	if !implicitProperties {
		block, _ = either(c, "Name", "id").(nbt.String)
	}
	if block == "" {
		return "", false, errors.New(`it is not a block's name, nor a compound with "Name" or "id"`)
	}
	if name = string(block); !strings.Contains(name, ":") {
		name = "minecraft:" + name
	}
	if isAirLike(name) {
		return name, false, nil
	}
	properties, err := propertyList(either(c, "Properties", "properties"))
	if err != nil {
		return "", false, fmt.Errorf("%s: %w", textio.Quote(name), err)
	}
	if name += properties; len(name) > components.MaxNameBytes {
		return "", false, fmt.Errorf("%w: the state %s has %d bytes, and the limit is %d",
			store.ErrTooLarge, textio.Quote(name), len(name), components.MaxNameBytes)
	}
	return name, implicitProperties, nil
}

func either(c nbt.Compound, name, other string) nbt.Value {
	if v := c.Get(name); v != nil {
		return v
	}
	return c.Get(other)
}

// propertyList returns a form like "[axis=y,waterlogged=false]", or "" for none.
func propertyList(v nbt.Value) (string, error) {
	properties, ok := v.(nbt.Compound)
	if v != nil && !ok {
		return "", fmt.Errorf("its properties have type %s, not Compound", typeName(v))
	}
	if len(properties) == 0 {
		return "", nil
	}
	slices.SortStableFunc(properties, func(a, b nbt.Field) int { return cmp.Compare(a.Name, b.Name) })
	list := []byte{'['}
	for _, p := range properties {
		list = append(append(list, p.Name...), '=')
		if text, ok := p.Value.(nbt.String); ok {
			list = append(list, text...)
		} else if n, ok := integer(p.Value); ok {
			list = strconv.AppendInt(list, int64(n), 10)
		} else {
			return "", fmt.Errorf("its property %s has type %s, not String", textio.Quote(p.Name), typeName(p.Value))
		}
		list = append(list, ',')
	}
	list[len(list)-1] = ']'
	return string(list), nil
}
