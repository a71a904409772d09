package browsertest

import (
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestALiveChangeFetchesOnlyItsTiles(t *testing.T) {
	g := meadow(t)
	s := serve(g)
	b := open(t, desktop, s.url+view{1024, -512, 1}.String()+"&column=1084,-452")
	b.wantText("#status", "Live")
	b.wantText("#column", "grass")
	if loaded := s.takeTiles(); len(loaded) != 6*4 {
		t.Fatalf("the first screen fetched %v", loaded)
	}

	g.act("", 0, square(1084, 11, -452, 20, lapis))
	b.wantHue(72, 72, blue)
	b.wantText("#column", "lapis")
	b.settle()
	storetest.Equal(t, "the tiles fetched again", strings.Join(s.takeTiles(), " "), "0/4/-2")
	polls := s.pollCount()
	s.await(t, "two more polls", func() bool { return s.polls >= polls+2 })
	storetest.Equal(t, "the tiles fetched while nothing changed", len(s.takeTiles()), 0)

	// A tile that changes while it is out of view is fetched when it returns.
	b.jump(view{9000, 0, 1}.String())
	b.settle()
	g.act("", 0, square(964, 11, -572, 4, gold))
	b.jump(view{1024, -512, 1}.String())
	b.wantHue(-60, -60, yellow)
}

func TestCoarseTilesStandInAndUnseenOnesAreAbandoned(t *testing.T) {
	s := serve(meadow(t))
	b := open(t, desktop, s.url+view{1024, -512, 0.25}.String())
	s.takeTiles()

	release := s.holdTiles()
	b.jump(overHouse.String())
	s.await(t, "a request for a finer tile", func() bool { return len(s.tiles) > 0 })
	b.wantHue(20, 20, red)
	b.wantHue(300, 200, green)

	b.jump(view{9000, 0, 4}.String())
	s.await(t, "an abandoned request", func() bool { return s.abandoned > 0 })
	release()
	b.settle()
}

// This drives a layer by itself, since panning over so many tiles would take long to draw.
func TestALayerForgetsTheTilesThatItSawLongestAgo(t *testing.T) {
	b := open(t, desktop, serve(meadow(t)).url+overHouse.String())
	kept := b.eval(`async () => {
		const { Layer } = await import('./layer.js');
		let settled;
		const layer = new Layer('tile', 4, () => layer.loading || settled?.());
		layer.setQuery({});
		const show = (places) => new Promise((resolve) => {
			settled = resolve;
			layer.setVisible(0, places);
			if (!layer.loading) resolve();
		});
		const [first, revisited] = [{ x: 4, z: -2 }, { x: 3, z: -2 }];
		await show([first, revisited]);
		const images = layer.visible.map((tile) => tile.image);
		for (let z = 10; z < 14; z++) {
			await show(Array.from({ length: 96 }, (_, x) => ({ x, z })));
			await show([revisited]);
		}
		return [first, revisited].map(({ x, z }, i) => Boolean(layer.loaded(0, x, z)) + ' ' + images[i].width).join(', ');
	}`).Str()
	storetest.Equal(t, "whether each tile is kept, and the width of its image", kept, "false 0, true 256")
}
