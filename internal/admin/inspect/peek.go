package inspect

import (
	"encoding/json"
	"errors"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Cell is all that a world knows about one position.
type Cell struct {
	At         [3]int                     `json:"at"` // the position, wrapped
	ID         voxel.BlockID              `json:"id"`
	Name       string                     `json:"name"` // empty if the id has none
	Sunlight   uint8                      `json:"sunlight"`
	Blocklight uint8                      `json:"blocklight"`
	Meta       uint8                      `json:"meta"`
	Components map[string]json.RawMessage `json:"components"`
	NotKept    []string                   `json:"notKept,omitempty"` // in the past: the names of components that are unknown

	InWorld bool `json:"inWorld"`
	Stored  bool `json:"stored"` // whether its chunk is stored

	Surface      *Surface `json:"surface"`                // nil if its column has none
	SurfaceError string   `json:"surfaceError,omitempty"` // set if damage elsewhere in the column hides the surface
}

// A Surface is the highest surface block of a column.
type Surface struct {
	Y    int           `json:"y"`
	ID   voxel.BlockID `json:"id"`
	Name string        `json:"name"`
}

// Peek describes the cell at p.
func Peek(tx *store.Tx, p voxel.Pos) (*Cell, error) {
	p = tx.Shape().Wrap(p)
	c := &Cell{At: triple(p), Components: map[string]json.RawMessage{}, InWorld: tx.Shape().Contains(p)}
	if err := c.read(tx, p); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Cell) read(tx *store.Tx, p voxel.Pos) error {
	table, err := tx.BlockTable()
	if err != nil {
		return err
	}
	cell, err := tx.Peek(p)
	if err != nil {
		return err
	}
	c.ID, c.Name = cell.ID(), NameOf(table, cell.ID())
	c.Sunlight, c.Blocklight, c.Meta = cell.Sunlight(), cell.Blocklight(), cell.Meta()
	if c.Stored, err = tx.HasChunk(chunk.Of(p)); err != nil {
		return err
	}
	for component, err := range tx.Components(voxel.Span(p, p)) {
		if err != nil {
			return err
		}
		if c.Components[component.Name], err = component.Value.MarshalJSON(); err != nil {
			return err
		}
	}
	switch top, err := tx.Surface(p.X, p.Z); {
	case errors.Is(err, store.ErrCorrupt):
		c.SurfaceError = err.Error()
	case err != nil:
		return err
	case top.ID != voxel.Air:
		c.Surface = &Surface{top.Y, top.ID, NameOf(table, top.ID)}
	}
	return nil
}

// NameOf returns the name of a block, which is empty if it has none.
func NameOf(table *schema.BlockTable, id voxel.BlockID) string {
	t, named := table.Type(id)
	if !named && id == voxel.Air {
		return "air"
	}
	return t.Name
}
