package hytopia

import (
	"encoding/json"
	"fmt"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// maxTypeBytes limits the memory of a typeList.
const maxTypeBytes = 64 << 20

// A typeList is the blockTypes array. It is held to the end, because a later
// entry can take an earlier one's id.
type typeList struct {
	entries []typeEntry
	bytes   int
}

type typeEntry struct {
	schema.BlockType                // Name is empty if the entry's name is not valid in a block table
	written          components.Raw // the whole entry
}

func (m *importer) readType() error {
	v, err := m.scanner.value()
	if err != nil {
		return err
	}
	t, err := parseType(v)
	if err == nil {
		err = m.types.add(t)
	}
	if err != nil {
		return m.damaged("block type", v.at, err)
	}
	return nil
}

func parseType(v value) (t typeEntry, err error) {
	rest, err := v.fields()
	if err != nil {
		return t, err
	}
	if t.ID, err = rest.takeID("id"); err != nil {
		return t, err
	}
	if json.Unmarshal(rest["name"], &t.Name) != nil || arg.CheckName(t.Name) != nil {
		t.Name = ""
	}
	delete(rest, "name")
	if t.written, err = v.pack(); err == nil && len(rest) > 0 {
		t.Properties, err = rest.pack()
	}
	return t, err
}

func (l *typeList) add(t typeEntry) error {
	size := entryBytes + len(t.Name) + len(t.Properties) + len(t.written)
	if l.bytes+size > maxTypeBytes {
		return fmt.Errorf("%w: the types take over %d MiB in all", store.ErrTooLarge, maxTypeBytes>>20)
	}
	l.entries, l.bytes = append(l.entries, t), l.bytes+size
	return nil
}

// storeTypes writes the block table and the outline.
func (m *importer) storeTypes() error {
	last := map[voxel.BlockID]int{}
	for i, t := range m.types.entries {
		last[t.ID] = i
	}
	o := outline{Keys: m.keys, Types: make([]components.Raw, len(m.types.entries))}
	var types, nameless []schema.BlockType
	named := map[string]bool{}
	for i, t := range m.types.entries {
		o.Types[i] = t.written
		switch {
		case last[t.ID] != i:
			m.stats.repeatedIDs.Add(idText(t.ID))
			continue
		case t.Name == "":
			t.Name = defaultName(t.ID)
			m.stats.nameless.Add(textio.Quote(t.Name))
			nameless = append(nameless, t.BlockType)
			continue
		case named[t.Name]:
			m.stats.sharedNames.Add(textio.Quote(t.Name))
		}
		named[t.Name], types = true, append(types, t.BlockType)
		var err error
		if o.Types[i], err = components.Marshal(t.ID); err != nil {
			return err
		}
	}
	for i, count := range m.stats.cells[:] {
		if _, typed := last[voxel.BlockID(i)]; i > 0 && count > 0 && !typed {
			o.Untyped = append(o.Untyped, voxel.BlockID(i))
			m.stats.untyped.Add(idText(voxel.BlockID(i)))
		}
	}
	m.job.Report.Records++
	return m.job.Out.Add(m.types.bytes, func(tx *store.Tx) error {
		// Default names are set last, so that a real name that equals one resolves to its own
		// id.
		for _, t := range append(types, nameless...) {
			if err := tx.SetBlockType(t); err != nil {
				return err
			}
		}
		if err := tx.SetRecord(outlineRecord, o); err != nil {
			return fmt.Errorf("%s: keeping the list of block types: %w", m.src, err)
		}
		return nil
	})
}
