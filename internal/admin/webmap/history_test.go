package webmap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/bridge"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/voxel"
)

// A played world has history from time 1000, and a clock that each edit sets.
type played struct {
	*browser
	world *store.World
	now   atomic.Int64
}

func play(t *testing.T, shape schema.Shape) *played {
	p, o := new(played), &store.Options{Shape: shape}
	bridge.SetClock(o, func() time.Time { return time.Unix(p.now.Load(), 0) })
	p.world = st.Open(t, st.Path(t, "world.db"), o)
	p.browser = mount(t, p.world)
	p.edit(1000, "", func(tx *store.Tx) error { return errors.Join(hills(tx), st.KeepHistory(tx)) })
	return p
}

func (p *played) edit(at int64, actor string, fn func(*store.Tx) error) {
	p.now.Store(at)
	st.Check(p, p.world.Update(func(tx *store.Tx) error { return cmp.Or(tx.SetActor(actor), fn(tx)) }))
}

func TestThePastIsDrawnAsItWas(t *testing.T) {
	p := play(t, schema.Shape{})
	before, err := p.world.Fork(nil)
	st.Check(t, err)
	defer func() { st.Check(t, before.Close()) }()
	p.edit(2000, "mallory", func(tx *store.Tx) error {
		return errors.Join(tx.Fill(st.Box(0, 0, 0, 40, 64, 40), voxel.Empty), tx.Poke(voxel.At(200, 5, 200), dirt))
	})
	st.Equal(t, "oldest time", get[World](p.browser, "world").History.Oldest, 1000)
	at := fmt.Sprint("&at=", get[Commit](p.browser, "commit?time=1999").Commit)
	for range 2 {
		p.wantRendered(before, position{}, nil, at)
		p.wantRendered(before, position{zoom: 2}, new(3), at)
		p.wantRendered(p.world, position{}, nil, "")
		p.edit(3000, "ada", pokes(voxel.At(9, 70, 9)))
	}
	st.Equal(t, "edits then", len(get[Column](p.browser, "column?x=200&z=200"+at).Edits), 0)
	e := get[Column](p.browser, "column?x=200&z=200").Edits[0]
	st.Equal(t, "edit", fmt.Sprint(e.Actor, e.Time, e.Y, e.Before, e.After), "{mallory mallory} 2000 5 &{0 air} {2 }")

	st.Dimension(t, p.world, "nether", schema.Shape{})
	p.wantError("tile?zoom=0&x=0&z=0&dimension=nether"+at, Expired)
	p.wantError("commit?time=999", Expired)
	p.edit(4000, "", history.Disable)
	p.edit(5000, "", st.KeepHistory)
	p.wantError("tile?zoom=0&x=0&z=0"+at, Expired)
}

func TestAnActorsEditsInAPeriodAreHighlightedAndCounted(t *testing.T) {
	p := play(t, schema.Shape{SizeX: 1024})
	const name = "m&l\xff"
	p.edit(2000, name, pokes(voxel.At(1, 50, 1)))
	p.edit(3000, name, func(tx *store.Tx) error { return tx.Fill(st.Box(-5, 50, 10, 5, 52, 13), dirt) })
	p.edit(3000, "ada", pokes(voxel.At(100, 50, 100)))
	actors := get[Actors](p.browser, "actors").Actors
	st.Equal(t, "actors", len(actors), 2)
	of := "?actor=" + url.QueryEscape(actors[1].ID)
	for period, want := range map[string]int{"": 16, "&since=3000": 15, "&until=2999": 1, "&since=1&until=2000": 1, "&until=5": 0, "&since=3001": 0} {
		p.wantOpaque("highlight"+of+"&zoom=0&x=0&z=0"+period, want)
	}
	around, _ := p.tile("highlight" + of + "&zoom=1&x=-1&z=0").opaque()
	st.Equal(t, "marks across the seam", around, image.Rect(253, 5, 256, 7))
	u := get[Undo](p.browser, "undo"+of)
	st.Equal(t, "undo", fmt.Sprint(u.Edits, u.More, u.Box), "61 false &{-5 1 5 13}")

	p.edit(4000, name, pokes(voxel.At(2, 50, 2)))
	p.wantOpaque("highlight"+of+"&zoom=0&x=0&z=0", 17)
	p.wantOpaque("highlight"+of+"&zoom=0&x=0&z=0&until=2999", 1)
}

func TestHighlightsFollowAnActorWhoIsRenamedOrForgotten(t *testing.T) {
	for _, zoom := range []int{0, 1, 7} {
		p := play(t, schema.Shape{SizeX: 1024})
		var cursor string
		// Each highlight is cached from one call to the next, and must be what a new viewer draws.
		want := func(marked ...string) {
			t.Helper()
			for _, actor := range []string{"ada", "eve", "mallory"} {
				call := fmt.Sprintf("highlight?actor=%s&zoom=%d&x=0&z=0", actor, zoom)
				got := p.tile(call)
				_, n := got.opaque()
				st.Equal(t, "marks of "+call, n > 0, slices.Contains(marked, actor))
				st.Equal(t, "as a new viewer draws "+call, bytes.Equal(got.Pix, mount(t, p.world).tile(call).Pix), true)
			}
			cursor = get[World](p.browser, "world").Cursor
		}
		p.edit(2000, "mallory", pokes(voxel.At(1, 50, 1), voxel.At(-1, 50, 1)))
		p.edit(2000, "mallory", func(tx *store.Tx) error { return tx.SetComponent(voxel.At(70, 0, 30), "sign", "hi") })
		p.edit(2000, "ada", pokes(voxel.At(200, 50, 200), voxel.At(5, 50, 5)))
		want("ada", "mallory")

		st.Check(t, st.Err(history.RenameActor(t.Context(), p.world, "mallory", "eve")))
		want("ada", "eve")
		st.Check(t, st.Err(history.RenameActor(t.Context(), p.world, "eve", "ada")))
		st.Equal(t, "boxes that the page fetches again", len(p.poll(&cursor).Boxes), 3)
		want("ada")

		// She plays on, so her name is in the history both before and after.
		st.Check(t, st.Err(history.ForgetActor(t.Context(), p.world, "ada")))
		p.edit(3000, "ada", pokes(voxel.At(140, 50, 9)))
		want("ada")

		st.Check(t, st.Err(history.ForgetActor(t.Context(), p.world, "ada")))
		want()
		st.Equal(t, "actors", len(get[Actors](p.browser, "actors").Actors), 0)
		st.Equal(t, "edits to undo", get[Undo](p.browser, "undo?actor=ada").Edits, 0)
		st.Equal(t, "actor of an edit", get[Column](p.browser, "column?x=1&z=1").Edits[0].Actor, Actor{})
	}
}

func TestManyEditsAreSearchedInParts(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector or an emulator, one part can outlast a query's timeout")
	}
	p := play(t, schema.Shape{})
	const commits, side = 40, 128
	cells := make([]voxel.Cell, side*side)
	for i := range cells {
		cells[i] = voxel.Block(voxel.BlockID(1 + i)) // so that no two edits are folded
	}
	for i := range commits {
		p.edit(2000, "bot", func(tx *store.Tx) error { return tx.WriteBox(st.Box(0, 100+i, i, side, 101+i, side+i), cells) })
	}
	p.wantOpaque("highlight?actor=bot&zoom=0&x=0&z=0", side*(side+commits-1))
	st.Equal(t, "more than one search", p.queries > 2, true)
	c := get[Column](p.browser, "column?x=0&z=50")
	st.Equal(t, "edits of a column", fmt.Sprint(len(c.Edits), c.MoreEdits, c.Edits[0].Y), "20 true 139")
}

func TestCommandsAndErrorsHaveNoPassword(t *testing.T) {
	path := "postgres://game:hunter2@/worlds?world=lobby&password=hunter2&host=" + url.QueryEscape(t.TempDir()) // no server has its socket there
	p := play(t, schema.Shape{})
	b := browse(t, mapdata.Open{World: p.world}, Config{Path: path})
	command := get[Undo](b, "undo?actor=ada").Command
	p.edit(2000, "", history.Disable)
	w, gone := get[World](b, "world"), get[Error](browsePath(t, path), "world")
	st.Equal(t, "name and kind", w.Name+" "+string(gone.Kind), "lobby gone")
	for _, text := range []string{command, w.HistoryHint, gone.Message} {
		if strings.Contains(text, "hunter2") || !strings.Contains(text, "world=lobby") {
			t.Error(text)
		}
	}
}
