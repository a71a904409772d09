package terrain

import (
	"errors"
	"fmt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// reach is how far from the origin a loaded world may extend. The peers' keys
// cover twice that, which leaves room for tiling.
const reach = 1 << 20

// Load reads the cells of a world file, which it opens read-only.
func Load(path string) (*World, error) {
	w, err := store.Open(path, &store.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	allowed := voxel.Box{Min: voxel.At(-reach, -reach, -reach), Max: voxel.At(reach, reach, reach)}
	chunks := map[chunk.Pos]*Cells{}
	names := map[voxel.BlockID]string{}
	err = w.View(func(tx *store.Tx) error {
		blocks, err := tx.BlockTable()
		if err != nil {
			return err
		}
		for t := range blocks.All() {
			names[t.ID] = t.Name
		}
		for p, err := range tx.Chunks(tx.Shape().Bounds()) {
			if err != nil {
				return err
			}
			if !p.Box().In(allowed) {
				return fmt.Errorf("%s: chunk %v is more than %d blocks from the origin", path, p, reach)
			}
			c, _, err := tx.Chunk(p)
			if err != nil {
				return err
			}
			chunks[p] = new(Cells)
			c.Read(0, chunks[p][:])
		}
		return nil
	})
	// Edits land anywhere in a chunk, so the height is widened to whole chunks.
	shape := w.Shape()
	shape.MinY &^= chunk.Size - 1
	shape.MaxY = (shape.MaxY + chunk.Size - 1) &^ (chunk.Size - 1)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	if len(chunks) == 0 {
		return nil, fmt.Errorf("%s: the world has no chunks", path)
	}
	loaded := newWorld(shape, chunks)
	loaded.Names = names
	return loaded, nil
}
