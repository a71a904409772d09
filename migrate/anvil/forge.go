package anvil

import (
	"cmp"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
)

// forgeNames are Forge's names for numeric blocks, by names like "legacy:17".
type forgeNames map[string]string

// forgeNamesIn reads the table in the root of level.dat, if it has one.
func forgeNamesIn(level nbt.Compound) forgeNames {
	const blockMark = "\x01" // 1.7 lists blocks and items together
	names := forgeNames{}
	add := func(table nbt.Value, mark string) {
		entries, _ := table.(nbt.List)
		for _, v := range entries {
			entry, _ := v.(nbt.Compound)
			key, _ := entry.Get("K").(nbt.String)
			name, isBlock := strings.CutPrefix(string(key), mark)
			if id, found := integer(entry.Get("V")); found && isBlock && name != "" {
				names[blockname.Legacy(id)] = name
			}
		}
	}
	fml, _ := either(level, "FML", "fml").(nbt.Compound)
	registries, _ := fml.Get("Registries").(nbt.Compound)
	blocks, _ := either(registries, "minecraft:blocks", "fml:blocks").(nbt.Compound)
	add(fml.Get("ItemData"), blockMark)
	add(blocks.Get("ids"), "")
	return names
}

// register makes each name resolve to its numeric block's type, which keeps its own
// name. It must come after every type is registered, since a name belongs to the first
// id that has it, and a block state of that name has the better claim.
func (names forgeNames) register(tx *store.Tx, r *report.Builder) error {
	table, err := tx.BlockTable()
	if err != nil || len(names) == 0 {
		return err
	}
	var named report.Examples
	for t := range table.All() {
		block := blockname.Stateless(t.Name)
		further := t
		further.Name = names[block] + t.Name[len(block):]
		if _, taken := table.Lookup(further.Name); names[block] == "" || taken || table.Set(further) != nil {
			continue
		}
		if err := cmp.Or(tx.SetBlockType(further), tx.SetBlockType(t)); err != nil {
			return err
		}
		named.Add(t.Name + " is " + textio.Quote(further.Name))
	}
	r.NoteList("numeric blocks have a further name from Forge's table in level.dat", named)
	return nil
}
