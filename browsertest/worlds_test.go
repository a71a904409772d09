package browsertest

import (
	"errors"
	"image/color"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// Each block has a hue of its own.
const (
	grass voxel.BlockID = 1 + iota
	brick
	lapis
	gold
)

// A game is a world whose commits can be dated in the past.
type game struct {
	*store.World
	t   *testing.T
	ago atomic.Int64 // how far its clock is behind
}

// newGame opens a world that has the four blocks and no land. Each test has one, and runs beside the others.
func newGame(t *testing.T, shape schema.Shape) *game {
	t.Helper()
	needBrowser(t)
	t.Parallel()
	g := &game{t: t}
	options := &store.Options{Shape: shape, SyncInterval: time.Minute}
	bridge.SetClock(options, func() time.Time { return time.Now().Add(-time.Duration(g.ago.Load())) })
	g.World = storetest.Open(t, storetest.Path(t, "meadow.db"), options)
	g.update(func(tx *store.Tx) error {
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: grass, Name: "grass", Color: color.RGBA{70, 160, 60, 255}}),
			tx.SetBlockType(schema.BlockType{ID: brick, Name: "brick", Color: color.RGBA{200, 60, 50, 255}}),
			tx.SetBlockType(schema.BlockType{ID: lapis, Name: "lapis", Color: color.RGBA{40, 80, 210, 255}}),
			tx.SetBlockType(schema.BlockType{ID: gold, Name: "gold", Color: color.RGBA{220, 200, 50, 255}}),
		)
	})
	return g
}

func (g *game) update(fn func(*store.Tx) error) {
	g.t.Helper()
	storetest.Check(g.t, g.Update(fn))
}

// act commits some writes of an actor, a while ago.
func (g *game) act(actor string, ago time.Duration, writes ...func(*store.Tx) error) {
	g.t.Helper()
	g.ago.Store(int64(ago))
	defer g.ago.Store(0)
	g.update(func(tx *store.Tx) error {
		err := tx.SetActor(actor)
		for _, write := range writes {
			err = errors.Join(err, write(tx))
		}
		return err
	})
}

// square returns a write of one layer of blocks, which reaches a radius each way from (x, z).
func square(x, y, z, radius int, id voxel.BlockID) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		return tx.Fill(storetest.Box(x-radius, y, z-radius, x+radius, y+1, z+radius), voxel.Block(id))
	}
}

// overHouse is the middle of the meadow.
var overHouse = view{1024, -512, 4}

// meadow has grass at y 10 on four tiles, and in the middle a brick roof at y 20 over a gold floor.
func meadow(t *testing.T) *game {
	t.Helper()
	g := newGame(t, schema.Shape{})
	g.act("", 0, square(1024, 10, -512, 128, grass), square(1024, 10, -512, 8, gold), square(1024, 20, -512, 8, brick))
	return g
}

// village is a meadow with three days of history. Ada built a lapis pond 30 blocks east of the house
// two days ago. The griefer put bricks in it five hours ago, and west of the house ten minutes ago.
func village(t *testing.T, griefer string) *game {
	t.Helper()
	g := meadow(t)
	g.act("", 72*time.Hour, storetest.KeepHistory)
	g.act("ada", 48*time.Hour, square(1054, 11, -512, 6, lapis))
	g.act(griefer, 5*time.Hour, square(1054, 11, -512, 2, brick))
	g.act(griefer, 10*time.Minute, square(994, 11, -512, 3, brick))
	return g
}

func keepFor(age time.Duration) func(*store.Tx) error {
	return func(tx *store.Tx) error { return history.Enable(tx, &history.Options{MaxAge: age}) }
}
