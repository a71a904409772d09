package lattice

import "github.com/voxeldb/voxeldb/chunk"

// marksName is the chunk component that holds the octants which are spawned
// whether or not they have blocks. A component, unlike a record, goes when its
// chunk is deleted and moves with it in a migration.
const marksName = "lattice/spawned"

func (tx Tx) marks(p chunk.Pos) (marks octants, err error) {
	_, err = tx.store.ChunkComponent(p, marksName, &marks)
	return marks, err
}

func (tx Tx) mark(o Origin, spawned bool) error {
	marks, err := tx.marks(o.parent())
	if err != nil {
		return err
	}
	if marks &^= o.octant(); spawned {
		marks |= o.octant()
	}
	if marks == 0 {
		return tx.store.DeleteChunkComponent(o.parent(), marksName)
	}
	return tx.store.SetChunkComponent(o.parent(), marksName, marks)
}

// spawned returns which of the given octants of the 32³ chunk at p are spawned.
func (tx Tx) spawned(p chunk.Pos, among octants) (octants, error) {
	found, err := tx.marks(p)
	if found &= among; err != nil || found == among {
		return found, err
	}
	cells, _, err := tx.store.Chunk(p)
	if err != nil {
		return 0, err
	}
	for o := range (among &^ found).in(p) {
		if holdsBlock(cells, o) {
			found |= o.octant()
		}
	}
	return found, nil
}

func (tx Tx) isSpawned(o Origin) (bool, error) {
	found, err := tx.spawned(tx.wrap(o).parent(), o.octant())
	return found != 0, err
}
