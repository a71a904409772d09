package diff

import (
	"cmp"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// chunks compares two chunks, of which one may be nil.
func (c *comparison) chunks(p chunk.Pos, a, b *chunk.Chunk) {
	if a == nil || b == nil {
		c.note(&c.Chunks, func() Difference {
			if a == nil {
				return Difference{Chunk: triple(voxel.Pos(p)), B: "stored"}
			}
			return Difference{Chunk: triple(voxel.Pos(p)), A: "stored"}
		})
		empty := chunk.New(voxel.Empty)
		a, b = cmp.Or(a, empty), cmp.Or(b, empty)
	}
	if a.Equal(b) {
		return
	}
	a.Read(0, c.a.cells)
	b.Read(0, c.b.cells)
	for i, cellA := range c.a.cells {
		if cellB := c.b.cells[i]; cellA != cellB {
			c.note(&c.Cells, func() Difference {
				return Difference{At: cellAt(p, chunk.Index(i)), A: c.a.describeCell(cellA), B: c.b.describeCell(cellB)}
			})
		}
	}
}

func (s side) describeCell(cell voxel.Cell) string {
	text := fmt.Sprintf("id %d", cell.ID())
	if t, named := s.blocks.Type(cell.ID()); named {
		text = fmt.Sprintf("%s (%s)", t.Name, text)
	} else if cell.IsAir() {
		text = "air"
	}
	for _, field := range []struct {
		name  string
		value uint8
	}{{"meta", cell.Meta()}, {"sunlight", cell.Sunlight()}, {"block light", cell.Blocklight()}} {
		if field.value != 0 {
			text += fmt.Sprintf(", %s %d", field.name, field.value)
		}
	}
	return text
}

func cellAt(p chunk.Pos, i chunk.Index) *[3]int { return triple(p.Origin().Add(i.Local())) }

func triple(p voxel.Pos) *[3]int { return &[3]int{p.X, p.Y, p.Z} }
