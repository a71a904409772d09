package disk

import (
	"slices"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

func TestABlobOfOneFrameIsNeverTakenForASeal(t *testing.T) {
	k, payload := item.Main.At(item.Cells, chunk.Pos{X: 8, Y: -1}), []byte("cells")
	key := StoredKey(k)
	// When the commit is one more than the length, the slot can pass for a kind.
	for commit := range uint64(10) {
		data := blob.Blob{Kind: byte(item.Cells), Key: key}.With([]blob.Change{{Slot: k.Place().Slot, Commit: commit, Payload: payload}})
		parts := slices.Collect(Parts(key, data))
		if got, _, ok := ItemOf(item.Cells, parts[0].Key); len(parts) != 1 || !ok || got != k || parts[0].Commit != commit {
			t.Errorf("commit %d: got %+v", commit, parts)
		}
	}
}
