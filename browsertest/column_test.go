package browsertest

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAClickDescribesAColumn(t *testing.T) {
	g := village(t, "mallory")
	chest := voxel.At(1054, 12, -512)
	g.act("bob", time.Minute, func(tx *store.Tx) error {
		type stack struct {
			Item  string `msgpack:"item"`
			Count int    `msgpack:"count"`
		}
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: 9, Name: "chest[facing=north]"}),
			tx.Poke(chest, voxel.Block(9).WithMeta(3)),
			tx.Poke(chest.Add(voxel.At(0, 1, 0)), voxel.Empty.WithSunlight(14).WithBlocklight(7)),
			tx.SetComponent(chest, "chest", []stack{{"diamond", 5}}),
			tx.SetComponent(chest, "lock", int64(math.MaxInt64)),
			tx.SetComponent(chest, "visits", make([]int, 250)),
		)
	})
	b := open(t, desktop, serve(g).url+overHouse.String())
	b.clickAt(b.within("#map", 30*4+2, 2))
	b.wantText("#column-panel", "Column 1054, -512", "chest [facing=north] Height 12 Id 9 Meta 3 Sunlight 14 Block light 7",
		"chest 1 item", `item: "diamond" count: 5`, "lock: 9223372036854775807", "visits 250 items")
	b.wantText(".edits", "bob", "y 12 · air → chest")
	b.wantText(".edits li:last-child", "ada", "y 11 · air → lapis", time.Now().Add(-48*time.Hour).Format("Jan 2, 2006"))
	b.wantText(".edits li:nth-last-child(2)", "mallory", "lapis → brick")
	b.audit("column")

	b.click(".tree:last-child summary")
	b.wantText(".tree:last-child", "[99]: 0 Show more (150 left)")
	b.click(".tree .link")
	b.wantText(".tree:last-child", "[199]: 0 Show more (50 left)")

	b.click(".edits li:nth-last-child(2) .when")
	b.wantText("#column", "lapis Height 11")
	b.click(".edits .link")
	b.wantText("#edits-panel", "144 edits")
	b.wantText("#edits-open", "ada")

	b.clickAt(b.within("#map", -560, 0))
	b.wantText("#column", "There is no block to show")
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>&amp;"'`
	g := village(t, markup)
	storetest.Dimension(t, g.World, markup, schema.Shape{})
	long := strings.Repeat("W", 300)
	g.act(markup+long, 0, func(tx *store.Tx) error {
		return errors.Join(
			tx.SetBlockType(schema.BlockType{ID: 9, Name: markup + long}),
			tx.Poke(voxel.At(1024, 21, -512), voxel.Block(9)),
			tx.SetComponent(voxel.At(1024, 21, -512), markup, map[string]string{markup: markup + long + long}),
		)
	})
	b := open(t, desktop, serve(g).url+view{1024.5, -511.5, 4}.String()+"&column=1024,-512")
	wantText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			b.wantText(selector, markup)
		}
		storetest.Equal(t, "the elements made of markup", b.eval(`() => document.querySelectorAll('b, [onerror]').length`).Int(), 0)
	}
	wantText("#readout", ".block", ".component .note", ".tree summary", ".children .key", ".string", ".edits .link", ".edits p")
	b.audit("markup")

	b.click(".edits .link")
	wantText("#edits-open")
	b.wantText("#undo-command", "<img src=x")
	b.audit("markup-actor")

	b.choose("#dimension", markup)
	b.wantText("#empty", "This dimension is empty")
	b.expectFailures = true
	storetest.Check(t, g.DropDimension(markup))
	wantText("#notices")
}
