package store

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/voxel"
)

// ComponentsNamed is [Tx.Components] for those of one name. It neither decodes nor
// copies the others, though a chunk's components are loaded into the cache together.
func (tx *Tx) ComponentsNamed(b voxel.Box, name string) iter.Seq2[Component, error] {
	return list(tx, func(emit func(Component) bool) error {
		return tx.walkNamed(b, name, func(p voxel.Pos, value components.Raw) bool {
			return emit(Component{p, name, bytes.Clone(value)})
		})
	})
}

// DeleteComponentsNamed removes the components that [Tx.ComponentsNamed] lists, and
// returns how many there were. It generates no chunk.
func (tx *Tx) DeleteComponentsNamed(b voxel.Box, name string) (int, error) {
	deleted := 0
	err := tx.write(func() (err error) {
		walkErr := tx.walkNamed(b, name, func(p voxel.Pos, _ components.Raw) bool {
			deleted++
			err = tx.removeComponent(tx.cellOwner(p), name)
			return err == nil
		})
		return cmp.Or(err, walkErr)
	})
	if err != nil {
		return 0, err
	}
	return deleted, nil
}

func (tx *Tx) walkNamed(b voxel.Box, name string, visit func(voxel.Pos, components.Raw) bool) error {
	if err := arg.CheckName(name); err != nil {
		return fmt.Errorf("component %.64q: %w", name, err)
	}
	if err := tx.past.CheckComponent(name); err != nil {
		return err
	}
	return tx.walkComponents(b, func(c components.Entry, piece space.Piece) bool {
		if c.Name != name || c.Owner == components.WholeChunk {
			return true
		}
		local := chunk.Index(c.Owner).Local()
		return !local.In(piece.Local) || visit(piece.Origin.Add(local), c.Value)
	})
}
