package migrate_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/anvil"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

type tags map[string]nbt.Value

func compound(t tags) nbt.Compound {
	c := nbt.Compound{}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		c = append(c, nbt.Field{Name: name, Value: t[name]})
	}
	return c
}

func withPosition(t tags, x, y, z string, p voxel.Pos) nbt.Compound {
	t[x], t[y], t[z] = nbt.Int(p.X), nbt.Int(p.Y), nbt.Int(p.Z)
	return compound(t)
}

func ints(corners ...voxel.Pos) (a nbt.IntArray) {
	for _, p := range corners {
		a = append(a, int32(p.X), int32(p.Y), int32(p.Z))
	}
	return a
}

func entity(p voxel.Pos, t tags) nbt.Compound {
	t["Pos"] = nbt.List{nbt.Double(p.X) + 0.5, nbt.Double(p.Y), nbt.Double(p.Z) + 0.25}
	return compound(t)
}

func pack(v nbt.Value) components.Raw {
	raw, err := nbt.Pack(v)
	if err != nil {
		panic(err)
	}
	return raw
}

// setPart stores a part of the column around p.
func setPart(tx *store.Tx, p voxel.Pos, part anvil.Part, v any) error {
	home, name := anvil.ColumnComponent(p.X, p.Z, part)
	return tx.SetChunkComponent(home, name, v)
}

func getPart[T any](t *testing.T, tx *store.Tx, p voxel.Pos, part anvil.Part) (v T) {
	t.Helper()
	home, name := anvil.ColumnComponent(p.X, p.Z, part)
	st.Check(t, st.Err(tx.ChunkComponent(home, name, &v)))
	return v
}

func unpackPart[T nbt.Value](t *testing.T, tx *store.Tx, p voxel.Pos, part anvil.Part) (v T) {
	t.Helper()
	if raw := getPart[components.Raw](t, tx, p, part); raw != nil {
		value, err := nbt.Unpack(raw)
		st.Check(t, err)
		return value.(T)
	}
	return v
}

// pasture is a column with every part, whose pig stands on a chest at p.
func pasture(p voxel.Pos) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		biomes := anvil.Biomes{Palette: []string{"caves", "plains"}, Layers: []anvil.BiomeLayer{
			{Y: p.Y - 64, Cells: []uint16{0}}, {Y: p.Y, Cells: []uint16{1}},
		}}
		return errors.Join(tx.Poke(p, voxel.Block(1)),
			tx.SetComponent(p, anvil.BlockEntityComponent, pack(withPosition(tags{}, "x", "y", "z", p))),
			setPart(tx, p, anvil.PartBiomes, biomes), setPart(tx, p, anvil.PartStatus, "full"),
			setPart(tx, p, anvil.PartEntities, pack(nbt.List{entity(p.Add(voxel.At(0, 1, 0)), tags{})})),
			setPart(tx, p, anvil.PartOther, pack(compound(tags{"block_ticks": nbt.List{withPosition(tags{}, "x", "y", "z", p)}}))))
	}
}

// componentsIn returns every component of a dimension, by its place and name.
func componentsIn(t *testing.T, path, dimension string) map[string]string {
	all := map[string]string{}
	st.Read(t, path, func(tx *store.Tx) {
		tx, err := tx.In(dimension)
		st.Check(t, err)
		for c, err := range tx.Components(tx.Shape().Bounds()) {
			st.Check(t, err)
			all[fmt.Sprint("cell ", c.Pos, c.Name)] = string(c.Value)
		}
		for c, err := range tx.ChunkComponents(tx.Shape().Bounds()) {
			st.Check(t, err)
			all[fmt.Sprint("chunk ", c.Pos, c.Name)] = string(c.Value)
		}
	})
	return all
}

func wantComponents(t *testing.T, got map[string]string, fill func(*store.Tx) error) {
	t.Helper()
	if diff := cmp.Diff(componentsIn(t, st.Make(t, nil, fill), ""), got); diff != "" {
		t.Errorf("components (-want +got):\n%s", diff)
	}
}

func wantNote(t *testing.T, result *migrate.Result, want string) {
	t.Helper()
	if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, want) {
		t.Errorf("the notes lack %q:\n%s", want, notes)
	}
}

func move(x, y, z int) migrate.Step {
	return migrate.Reshape(migrate.ReshapeOptions{Offset: voxel.At(x, y, z)})
}

func TestAColumnsDataStaysWithItInEveryDimension(t *testing.T) {
	from := voxel.At(3, 64, 3)
	for name, c := range map[string]struct {
		step migrate.Step
		to   voxel.Pos
	}{
		"a trim above y = 0":          {migrate.Trim(st.Box(0, 40, 0, 16, 320, 16)), from},
		"a trim to part of it":        {migrate.Trim(st.Box(3, 64, 3, 4, 66, 4)), from},
		"a trim by chunk":             {migrate.TrimFunc(func(_ *store.Tx, p chunk.Pos) (bool, error) { return p.Y > 0, nil }), from},
		"a move up":                   {move(0, 64, 0), voxel.At(3, 128, 3)},
		"a move by a column":          {move(16, 0, -48), voxel.At(19, 64, -45)},
		"a move by a chunk, and down": {move(-32, -101, 32), voxel.At(-29, -37, 35)},
		"a move across a seam":        {migrate.Reshape(migrate.ReshapeOptions{Offset: voxel.At(-16, 0, 0), Shape: &schema.Tiny}), voxel.At(1011, 64, 3)},
		"a height from y = 31":        {migrate.Reshape(migrate.ReshapeOptions{Shape: &schema.Shape{MinY: 31, MaxY: 99}}), from},
	} {
		t.Run(name, func(t *testing.T) {
			w := st.Open(t, st.Make(t, nil, pasture(from)), nil)
			st.Check(t, errors.Join(st.Dimension(t, w, "end", schema.Shape{}).Update(pasture(from)), w.Close()))
			result := rewrite(t, w.Path(), c.step.In("end"))
			st.Equal(t, "components trimmed", result.Trimmed.Components, 0)
			wantComponents(t, componentsIn(t, w.Path(), "end"), pasture(c.to))
			wantComponents(t, componentsIn(t, w.Path(), ""), pasture(from))
		})
	}
}

func TestATrimCountsEveryComponentEntityAndTickThatItDrops(t *testing.T) {
	fill := func(tx *store.Tx) error {
		return errors.Join(pasture(voxel.At(3, 64, 3))(tx), pasture(voxel.At(19, 64, 3))(tx), pasture(voxel.At(99, 64, 3))(tx),
			tx.Poke(voxel.At(3, 40, 3), voxel.Block(1)), tx.SetChunkComponent(chunk.Pos{}, "generated", true))
	}
	for name, c := range map[string]struct {
		step migrate.Step
		want migrate.Count
	}{
		"one column": {migrate.Trim(st.Box(0, 40, 0, 16, 320, 16)), migrate.Count{Chunks: 3, Blocks: 1, Components: 11, Entities: 2, Ticks: 2}},
		"no pig":     {migrate.Trim(st.Box(0, 0, 0, 128, 65, 16)), migrate.Count{Components: 3, Entities: 3}},
		"by chunk": {migrate.TrimFunc(func(_ *store.Tx, p chunk.Pos) (bool, error) { return p.Y == 1, nil }),
			migrate.Count{Chunks: 4, Components: 10, Entities: 3, Ticks: 3}},
	} {
		path := st.Make(t, nil, fill)
		dry, err := migrate.Rewrite(t.Context(), path, &migrate.Options{DryRun: true}, c.step)
		st.Check(t, err)
		result := rewrite(t, path, c.step)
		st.Equal(t, name+", in a dry run", dry.Trimmed, c.want)
		st.Equal(t, name, result.Trimmed, c.want)
		st.Equal(t, name+": components kept and trimmed", int64(len(componentsIn(t, path, "")))+result.Trimmed.Components, 16)
	}
}

func TestATrimLeavesOutDamagedComponentsWithANote(t *testing.T) {
	damaged := voxel.At(99, 64, 3)
	path := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(pasture(voxel.At(3, 64, 3))(tx), setPart(tx, damaged, anvil.PartStatus, "Quick jigs"))
	})
	st.Check(t, os.WriteFile(path, bytes.ReplaceAll(st.ReadFile(t, path), []byte("Quick jigs"), []byte("Quack jigs")), 0o600))
	st.WantErr(t, st.Err(migrate.Rewrite(t.Context(), path, nil, move(16, 0, 0))), store.ErrCorrupt)
	wantNote(t, rewrite(t, path, migrate.Trim(st.Box(0, 40, 0, 16, 99, 16))), "damaged, and so are not counted: 1")
	wantComponents(t, componentsIn(t, path, ""), pasture(voxel.At(3, 64, 3)))
}

func TestAReshapeThatHasNoPlaceForAColumnsDataNeedsPermission(t *testing.T) {
	for _, c := range []struct {
		shape schema.Shape
		want  migrate.Loss
		text  string
	}{
		{schema.Shape{MinY: 32, MaxY: 99}, migrate.Loss{Outside: migrate.Count{Components: 8, Entities: 2, Ticks: 2}}, "some y from 0 to 31"},
		{schema.Shape{MaxY: 65}, migrate.Loss{Outside: migrate.Count{Components: 2, Entities: 2}}, "entities: 2"},
		{schema.Shape{SizeX: 256}, migrate.Loss{Collided: migrate.Count{Components: 4, Entities: 1, Ticks: 1}}, "scheduled ticks: 1"},
	} {
		path := st.Make(t, nil, func(tx *store.Tx) error {
			return errors.Join(pasture(voxel.At(3, 64, 3))(tx), pasture(voxel.At(260, 64, 3))(tx))
		})
		err := st.Err(migrate.Rewrite(t.Context(), path, nil, migrate.Reshape(migrate.ReshapeOptions{Shape: &c.shape})))
		if refusal, ok := errors.AsType[*migrate.LossError](err); !ok || refusal.Loss != c.want || !strings.Contains(err.Error(), c.text) {
			t.Errorf("%v: got %v, want %+v and %q", c.shape, err, c.want, c.text)
		}
		st.Equal(t, "loss", rewrite(t, path, migrate.Reshape(migrate.ReshapeOptions{Shape: &c.shape, AllowLoss: true})).Loss, c.want)
	}
}

// positions is a column with every kind of position that a move rewrites, and some that it must not.
func positions(by voxel.Pos) func(*store.Tx) error {
	p, q := voxel.At(3, 64, 3).Add(by), voxel.At(-40, 70, 9).Add(by)
	x, z := p.X>>4, p.Z>>4
	memory := compound(tags{"value": compound(tags{"pos": ints(q), "dimension": nbt.String("overworld")})})
	villager := entity(p, tags{"sleeping_pos": ints(q), "UUID": nbt.IntArray{1, 2, 3, 4},
		"Brain": compound(tags{"memories": compound(tags{"home": memory})})})
	entities := nbt.List{
		entity(p, tags{"Passengers": nbt.List{entity(p, tags{"Passengers": nbt.List{villager}})}, "Motion": nbt.List{nbt.Double(1), nbt.Double(2), nbt.Double(3)}}),
		entity(p, tags{"Leash": withPosition(tags{}, "X", "Y", "Z", q), "Riding": entity(p, tags{})}),
		append(entity(p, tags{}), withPosition(tags{}, "TileX", "TileY", "TileZ", p)...),
		entity(p.Add(voxel.At(-4, 0, 0)), tags{"id": nbt.String("just outside its column")}),
		entity(p.Add(voxel.At(1024, 0, -512)), tags{"id": nbt.String("from a renamed file")}),
		compound(tags{"id": nbt.String("nowhere")}),
	}
	piece := withPosition(tags{"BB": ints(p, q), "Entrances": nbt.List{ints(q, p)}, "HPos": nbt.Int(p.Y),
		"junctions": nbt.List{withPosition(tags{}, "source_x", "source_ground_y", "source_z", q)}}, "PosX", "PosY", "PosZ", q)
	other := compound(tags{
		"yPos": nbt.Int(-4), "PostProcessing": nbt.List{nbt.List{nbt.Short(7)}}, "Lights": nbt.List{nbt.List{}},
		"LiquidTicks": nbt.List{withPosition(tags{"t": nbt.Int(5)}, "x", "y", "z", p)},
		"structures": compound(tags{
			"starts":     compound(tags{"village": compound(tags{"ChunkX": nbt.Int(x), "ChunkZ": nbt.Int(z), "Children": nbt.List{piece}})}),
			"References": compound(tags{"village": nbt.LongArray{int64(z+1)<<32 | int64(uint32(x-1))}}),
		}),
	})
	gateway := withPosition(tags{"exit_portal": ints(q)}, "x", "y", "z", p)
	return func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(p, anvil.BlockEntityComponent, pack(gateway)),
			setPart(tx, p, anvil.PartEntities, pack(entities)), setPart(tx, p, anvil.PartOther, pack(other)), setPart(tx, p, "any other part", ints(voxel.Pos{})))
	}
}

func TestAMoveRewritesTheGamesPositionsAndNamesThoseThatItCannot(t *testing.T) {
	path := st.Make(t, nil, positions(voxel.Pos{}))
	st.Equal(t, "notes of a trim", len(rewrite(t, path, migrate.Trim(st.Box(0, 0, 0, 16, 99, 16))).Notes), 0)
	result := rewrite(t, path, move(48, -7, -16))
	wantComponents(t, componentsIn(t, path, ""), positions(voxel.At(48, -7, -16)))
	st.Equal(t, "the last note", result.Notes[len(result.Notes)-1], `positions could not be moved in this data of Minecraft's: 1 of "PostProcessing"`)
}

func TestDataThatIsNotWhatItsNameSaysIsKeptAndNamed(t *testing.T) {
	odd := func(p voxel.Pos) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			return errors.Join(tx.SetComponent(p, anvil.BlockEntityComponent, map[string]int{"x": 1, "y": 2, "z": 3}),
				setPart(tx, p, anvil.PartBiomes, 7), setPart(tx, p, anvil.PartOther, nil),
				setPart(tx, p, anvil.PartEntities, []any{1, map[int]int{1: 2}, map[string]any{"Pos": []float64{math.NaN(), math.NaN(), math.Inf(1)}}}))
		}
	}
	path := st.Make(t, nil, odd(voxel.Pos{}))
	wantNote(t, rewrite(t, path, move(16, 1, 0)), `1 of "anvil/biomes", 1 of "anvil/block_entity", 1 of "anvil/entities", 1 of "anvil/other"`)
	wantComponents(t, componentsIn(t, path, ""), odd(voxel.At(16, 1, 0)))
}

func TestNotesNameTheChunkComponentsAndRecordsThatAMoveLeavesAsTheyAre(t *testing.T) {
	path := village(t)
	st.Equal(t, "notes of a trim between chunks", len(rewrite(t, path, migrate.Trim(st.Box(0, 0, 0, 32, 32, 32))).Notes), 0)
	wantNote(t, rewrite(t, path, migrate.Trim(st.Box(0, 0, 0, 9, 9, 9))), `1 of "inventory"`)
	result := rewrite(t, path, move(32, 0, 0))
	wantNote(t, result, `1 of "inventory"`)
	wantNote(t, result, "records stay as they are")
}

// meadow is 3×3 columns around the origin. Each has a status and a biome that name it, and
// an entity and a tick at some cells, which carry the cell's position.
func meadow(shape schema.Shape, cells []voxel.Pos) func(*store.Tx) error {
	return func(tx *store.Tx) (err error) {
		for column := range st.Box(-1, 0, -1, 2, 1, 2).All() {
			origin := shape.Wrap(voxel.At(16*column.X, 0, 16*column.Z))
			var entities, ticks nbt.List
			for _, p := range cells {
				if p = shape.Wrap(p); p.X&^15 == origin.X && p.Z&^15 == origin.Z {
					entities = append(entities, entity(p, tags{"from": ints(p)}))
					ticks = append(ticks, withPosition(tags{"from": ints(p)}, "x", "y", "z", p))
					err = errors.Join(err, tx.Poke(p, voxel.Block(1)))
				}
			}
			biomes := anvil.Biomes{Palette: []string{origin.String()}, Layers: []anvil.BiomeLayer{{Cells: []uint16{0}}}}
			err = errors.Join(err, setPart(tx, origin, anvil.PartBiomes, biomes), setPart(tx, origin, anvil.PartStatus, origin.String()),
				setPart(tx, origin, anvil.PartEntities, pack(entities)), setPart(tx, origin, anvil.PartOther, pack(compound(tags{"block_ticks": ticks}))))
		}
		return err
	}
}

func TestAnyMoveTakesEntitiesTicksAndBiomesToTheColumnsOfTheirCells(t *testing.T) {
	shapes := []schema.Shape{{}, {SizeX: 256, SizeZ: 256, MinY: -64, MaxY: 128}}
	for seed := range uint64(16) {
		r := rand.New(rand.NewPCG(seed, 0))
		from, to, window := shapes[seed&1], shapes[seed>>1&1], st.Box(-r.IntN(20), r.IntN(40), -r.IntN(20), 9+r.IntN(30), 99, 9+r.IntN(30))
		if seed&4 != 0 {
			window.Max.X = window.Min.X + 256 // In a wrapped world, that cuts a column in two.
		}
		offset := voxel.At(r.IntN(64)-32, r.IntN(40)-20, r.IntN(64)-32)
		cells := []voxel.Pos{voxel.At(1, 50, 1)}
		for range 60 {
			cells = append(cells, voxel.At(r.IntN(48)-16, r.IntN(64), r.IntN(48)-16))
		}
		target := func(p voxel.Pos) (voxel.Pos, bool) {
			p = window.Min.Add(from.Wrap(p.Sub(window.Min)))
			return to.Wrap(p.Add(offset)), p.In(window)
		}
		path := st.Make(t, &store.Options{Shape: from}, meadow(from, cells))
		result := rewrite(t, path, migrate.Reshape(migrate.ReshapeOptions{Crop: &window, Offset: offset, Shape: &to}))
		wantNote(t, result, "not a multiple of 16")

		var dropped, found int64
		st.Read(t, path, func(tx *store.Tx) {
			columns := map[voxel.Pos]bool{}
			for _, p := range cells {
				at, kept := target(p)
				if !kept {
					dropped++
					continue
				}
				entities := unpackPart[nbt.List](t, tx, at, anvil.PartEntities)
				ticks, _ := unpackPart[nbt.Compound](t, tx, at, anvil.PartOther).Get("block_ticks").(nbt.List)
				origin := ints(from.Wrap(p))
				if !holds(entities, entity(at, tags{"from": origin})) || !holds(ticks, withPosition(tags{"from": origin}, "x", "y", "z", at)) {
					t.Fatalf("seed %d: the column of %v lacks what was at %v: %v and %v", seed, at, p, entities, ticks)
				}
				if column := voxel.At(at.X>>4, 0, at.Z>>4); !columns[column] {
					columns[column], found = true, found+int64(len(entities)+len(ticks))
				}
			}
			for p := range st.Box(-16, 50, -16, 32, 51, 32).All() {
				at, kept := target(p)
				old := from.Wrap(voxel.At(p.X&^15, 0, p.Z&^15)).String()
				if kept && at.X&3 == 2 && at.Z&3 == 2 { // the centre of a biome cell
					biomes := getPart[anvil.Biomes](t, tx, at, anvil.PartBiomes)
					st.Equal(t, fmt.Sprintf("seed %d: biome at %v", seed, at), biomes.At(at.X, at.Y, at.Z), old)
				}
				if kept && p.X&15 == 8 && p.Z&15 == 8 {
					st.Equal(t, fmt.Sprintf("seed %d: status at %v", seed, at), getPart[string](t, tx, at, anvil.PartStatus), old)
				}
			}
		})
		st.Equal(t, "entities and ticks kept", found, 2*(int64(len(cells))-dropped))
		st.Equal(t, "entities and ticks trimmed", [2]int64{result.Trimmed.Entities, result.Trimmed.Ticks}, [2]int64{dropped, dropped})
	}
}

func holds(list nbt.List, want nbt.Value) bool {
	return slices.ContainsFunc(list, func(v nbt.Value) bool { return slices.Equal(pack(v), pack(want)) })
}

func TestAStructureStartsOnceAfterAMoveThatSplitsItsColumn(t *testing.T) {
	path := st.Make(t, nil, positions(voxel.Pos{}))
	rewrite(t, path, move(9, 0, 0))
	st.Read(t, path, func(tx *store.Tx) {
		for x, want := range map[int]nbt.Value{0: nil, 16: nbt.Int(1)} {
			structures := unpackPart[nbt.Compound](t, tx, voxel.At(x, 0, 0), anvil.PartOther).Get("structures").(nbt.Compound)
			village, _ := structures.Get("starts").(nbt.Compound).Get("village").(nbt.Compound)
			st.Equal(t, "the column of the start", village.Get("ChunkX"), want)
		}
	})
}
