package cache

import (
	"testing"

	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/voxel"
)

// A cold poke trusts the base of an Edited version without reading it.
func TestPokesMadeDuringACheckpointDoNotVouchForADamagedBase(t *testing.T) {
	c, k := New(0, 0), keyOf(0)
	for commit := uint64(1); commit <= 2; commit++ {
		c.Install(commit, commit, []Change{{Key: k, Edits: journal.Edits(nil).Poke(0, voxel.Block(1))}})
	}
	head := c.PinHead(System)
	if !c.Peek(k, head).Edited() {
		t.Fatal("the base is not trusted before any damage is known")
	}
	c.Abandon(k, 1)
	v := c.Peek(k, head)
	if v.Edited() {
		t.Error("the damaged base is still trusted")
	}
	if pokes := v.At(head).Delta.Edits().Pokes(); pokes != 1 {
		t.Errorf("%d pokes are left for the next checkpoint to set aside, want 1", pokes)
	}
}
