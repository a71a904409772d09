package store

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/voxel"
)

// A pokeQueue holds scattered pokes until there are enough to prefetch for them
// together, which is several times quicker than making each alone. It takes only
// pokes that cannot fail, and a Tx makes them before it does anything else, so callers
// cannot tell. A world has one, which belongs to the running Update.
type pokeQueue struct {
	pokes []queuedPoke
	cells []cache.Cell // of each poke

	// ready has the hashes of the stored chunks that have been poked with everything in
	// memory. They stay so until the cache's count of losses changes.
	ready  map[uint64]struct{}
	losses uint64
}

type queuedPoke struct {
	pos  voxel.Pos
	cell voxel.Cell
}

// queuedBytes is more than a full queue can copy. Pokes that remove components can count
// for more, since a transaction counts all the components of a chunk although it shares them.
const queuedBytes = cache.PrefetchBatch * (256 << 10)

// queuePoke queues a poke, if it cannot fail and is not in a nearby chunk.
func (tx *Tx) queuePoke(p voxel.Pos, cell voxel.Cell) bool {
	q, near := &tx.db.queue, tx.near.slot(chunk.Of(p))
	atHand := near.pos == chunk.Of(p) && near.cells.Base != nil && tx.queued == nil
	// Only a Tx that can still write has its catalog loaded.
	if atHand || !tx.catalog.loaded || !tx.shape.Contains(p) || q.losses != tx.snap.Cache.Losses() {
		return false
	}
	key := tx.dimension.At(item.Cells, chunk.Of(tx.shape.Wrap(p)))
	if _, ready := q.ready[key.Hash()]; !ready {
		return false
	}
	if tx.queued != nil {
		// A second poke in a row to one chunk suggests more, which need no prefetching.
		if tx.queued != tx || len(q.pokes) == cache.PrefetchBatch || key == q.cells[len(q.cells)-1].Key {
			return false
		}
	} else if len(tx.deleted) > 0 || !tx.draft.HasRoom(queuedBytes) {
		return false
	}
	q.pokes, q.cells = append(q.pokes, queuedPoke{p, cell}), append(q.cells, cache.Cell{Key: key, Index: chunk.IndexOf(p), Y: p.Y})
	// Forgetting the target and this chunk makes the next use of either flush the queue.
	tx.queued, tx.near.target.chunk, near.cells.Base = tx, nil, nil
	return true
}

// noteReady lets later pokes to the target be queued, if all that they need is in memory.
func (tx *Tx) noteReady() {
	q, target := &tx.db.queue, &tx.near.target
	if losses := tx.snap.Cache.Losses(); losses != q.losses || q.ready == nil {
		q.ready, q.losses = map[uint64]struct{}{}, losses
	} else if target.canPend && target.chunk.cells.Base != nil && target.owners == nil && target.heights.loaded && !target.heights.damaged {
		q.ready[target.key.Hash()] = struct{}{}
	}
}

// flushPokes makes the queued pokes. One can fail only if its chunk has just been evicted
// and then cannot be read. Its caller has been told that it succeeded, so the
// innermost savepoint fails, or else the whole transaction.
func (tx *Tx) flushPokes() {
	q := &tx.db.queue
	if len(q.cells) > 2 {
		tx.snap.Cache.PrefetchPokes(q.cells)
	}
	for i := 0; i < len(q.pokes) && tx.broken == nil; i++ {
		if err := tx.openTarget(q.pokes[i].pos); err != nil {
			tx.broken = err
		} else {
			tx.broken = tx.pokeTarget(q.pokes[i].pos, q.pokes[i].cell, false)
		}
	}
	q.clear()
	if tx.queued = nil; tx.broken != nil {
		tx.forgetReads()
	}
}

func (q *pokeQueue) clear() { q.pokes, q.cells = q.pokes[:0], q.cells[:0] }
