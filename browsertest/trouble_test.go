package browsertest

import (
	"errors"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAnEmptyWorldSaysSoUntilSomethingIsBuilt(t *testing.T) {
	g := newGame(t, schema.Shape{})
	b := open(t, desktop, serve(g).url)
	b.wantText("#empty", "This world is empty")
	b.audit("empty")

	g.act("", 0, square(5000, 0, 5000, 16, gold))
	b.wantHue(0, 0, yellow)
	b.wantGone("#empty")
}

// damageHeights closes the world, and zeroes the stored heights of the tile that holds a position.
func (g *game) damageHeights(at voxel.Pos) {
	g.t.Helper()
	path, key := g.Path(), item.Dimension(0).Above(chunk.Of(at))
	storetest.Check(g.t, g.Close())
	db, err := bolt.Open(path, 0o666, nil)
	storetest.Check(g.t, err)
	storetest.Check(g.t, errors.Join(db.Update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket([]byte(disk.BucketOf(item.Heights)))
		return bucket.Put(disk.StoredKey(key), make([]byte, len(bucket.Get(disk.StoredKey(key)))))
	}), db.Close()))
	g.World = storetest.Open(g.t, path, nil)
}

func TestADamagedTileIsMarkedAndTheRestIsDrawn(t *testing.T) {
	g := meadow(t)
	g.damageHeights(voxel.At(1000, 0, -500))
	b := open(t, desktop, serve(g).url+view{1024, -512, 2}.String())
	b.expectFailures = true
	b.wantText("#notices", "damaged", "voxeldb verify")
	b.wantHue(100, 100, green)
	b.wantHue(-100, -100, green)
	if got := b.hueAt(-100, 100); got == green {
		t.Errorf("the damaged land is %s", got)
	}

	b.clickAt(b.within("#map", -100, 100))
	b.wantText("#column", "cannot be read", "checksum mismatch")
	b.audit("damaged")
	b.clickAt(b.within("#map", 100, 100))
	b.wantText("#column", "grass")

	g.act("", 0, square(5000, 0, 5000, 16, gold))
	b.jump(view{5000, 5000, 4}.String())
	b.wantHue(0, 0, yellow)
	b.wantGone("#notices")
}

func TestThePageOutlastsAServerThatHasGone(t *testing.T) {
	g := meadow(t)
	s := serve(g)
	b := open(t, desktop, s.url+overHouse.String())
	b.expectFailures = true

	s.locked(func() { s.down = true })
	b.wantText("#notices", "cannot be reached", "what was last loaded")
	b.wantText("#status", "Offline")
	b.click("#zoom-out")
	b.wantHue(40, 0, green)
	b.wantHue(0, 0, red)
	b.audit("gone")
	b.clickAt(b.within("#map", 100, 0))
	b.wantText("#column", "does not answer")

	g.act("", 0, square(1024, 21, -512, 4, gold))
	s.locked(func() { s.down = false })
	b.wantHue(0, 0, yellow)
	b.wantText("#column", "grass")
	b.wantGone("#notices")
	b.wantHue(-600, 0, void) // a tile that failed meanwhile
}
