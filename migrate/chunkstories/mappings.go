package chunkstories

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	airName     = "air"
	blockKind   = "voxel"
	requiredMod = "requiredMod"
)

// mappings is the id table, content_mappings.dat. Its stored form leaves out the
// blocks, which the block table has.
type mappings struct {
	RequiredMods []string  `msgpack:"requiredMods"`
	IDs          []mapping `msgpack:"ids"`

	blocks map[voxel.BlockID]string // without air
}

type mapping struct {
	Kind string `msgpack:"kind"`
	ID   int64  `msgpack:"id"`
	Name string `msgpack:"name"`
}

// addLine parses one line of the file. After an error, m is unchanged.
func (m *mappings) addLine(line string) error {
	if _, err := textio.CheckUTF8(line); err != nil {
		return err
	}
	words := strings.Fields(line)
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], "#"):
		return nil
	case len(words) > 1 && strings.EqualFold(words[0], requiredMod):
		m.RequiredMods = append(m.RequiredMods, strings.Join(words[1:], " "))
		return nil
	case len(words) < 3:
		return fmt.Errorf("%s is not a kind, an id and a name", textio.Quote(strings.TrimSpace(line)))
	}
	id, err := textio.Int(words[1])
	if err != nil {
		return fmt.Errorf("id %w", err)
	}
	kind, name := words[0], strings.Join(words[2:], " ")
	if strings.EqualFold(kind, blockKind) || strings.EqualFold(kind, "block") {
		return m.addBlock(id, name)
	}
	m.IDs = append(m.IDs, mapping{kind, id, name})
	return nil
}

func (m *mappings) addBlock(id int64, name string) error {
	earlier, taken := m.blocks[voxel.BlockID(id)]
	switch {
	case id < 0 || id > math.MaxUint16:
		return fmt.Errorf("block id %d is outside 0 to %d", id, math.MaxUint16)
	case id == 0 && name != airName:
		return errors.New("block id 0 is always air, and cannot be " + textio.Quote(name))
	case id == 0:
		return nil
	case taken && earlier != name:
		return fmt.Errorf("block id %d is already %s", id, textio.Quote(earlier))
	}
	if err := arg.CheckName(name); err != nil {
		return err
	}
	if m.blocks == nil {
		m.blocks = map[voxel.BlockID]string{}
	}
	m.blocks[voxel.BlockID(id)] = name
	return nil
}

// appendText appends m as content_mappings.dat. Block names must have no spaces.
func (m *mappings) appendText(b []byte) []byte {
	oneLine := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	for _, mod := range m.RequiredMods {
		b = fmt.Appendf(b, "%s %s\n", requiredMod, oneLine(mod))
	}
	b = fmt.Appendf(b, "%s 0 %s\n", blockKind, airName)
	for id := range math.MaxUint16 + 1 {
		if name, ok := m.blocks[voxel.BlockID(id)]; ok {
			b = fmt.Appendf(b, "%s %d %s\n", blockKind, id, name)
		}
	}
	for _, e := range m.IDs {
		b = fmt.Appendf(b, "%s %d %s\n", word(e.Kind), e.ID, oneLine(e.Name))
	}
	return b
}

// word returns s as one field of a line.
func word(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, s)
}
