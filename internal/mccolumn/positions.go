package mccolumn

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/rawnbt"
	"github.com/voxeldb/voxeldb/voxel"
)

// A triple is the keys of a position's x, y and z.
type triple [3]string

func xyz(prefix string) triple { return triple{prefix + "X", prefix + "Y", prefix + "Z"} }

// positionKeys say where one kind of compound has positions, in any version of the game.
type positionKeys struct {
	whole   []string // each is a list of x, y and z, a box of two such corners, or a compound of X, Y and Z
	triples []triple
}

var (
	ownPosition = triple{"x", "y", "z"} // of a block entity or a tick

	entityKeys = positionKeys{
		whole: []string{
			"Pos", "block_pos", "sleeping_pos", "bound_pos", "anchor_pos", "home_pos", "Leash", "leash",
			"HivePos", "hive_pos", "FlowerPos", "flower_pos", "PatrolTarget", "patrol_target",
			"WanderTarget", "wander_target", "BeamTarget", "beam_target",
		},
		triples: []triple{
			xyz("Tile"), xyz("Sleeping"), xyz("Bound"), xyz("A"), xyz("AP"), xyz("HomePos"), xyz("TravelPos"),
			xyz("TreasurePos"), {"xTile", "yTile", "zTile"},
		},
	}
	blockEntityKeys = positionKeys{whole: []string{"ExitPortal", "exit_portal", "FlowerPos", "flower_pos"}}
	pieceKeys       = positionKeys{whole: []string{"BB"}, triples: []triple{xyz("TP"), xyz("Pos")}}
	junctionKeys    = triple{"source_x", "source_ground_y", "source_z"}
)

// A shift moves the positions inside tags, in place.
type shift struct {
	offset voxel.Pos
	failed bool // a position was no NBT number, or would have left 32 bits
}

func (s *shift) add(t rawnbt.Tag, n int) { s.failed = !t.Add(n) || s.failed }

// corners moves one position, or several in a row.
func (s *shift) corners(numbers ...rawnbt.Tag) {
	for i := 0; i+2 < len(numbers); i += 3 {
		s.add(numbers[i], s.offset.X)
		s.add(numbers[i+1], s.offset.Y)
		s.add(numbers[i+2], s.offset.Z)
	}
}

// in returns the values of the three keys, or nothing if c lacks any.
func (keys triple) in(c rawnbt.Compound) []rawnbt.Tag {
	if x, y, z := c.Get(keys[0]), c.Get(keys[1]), c.Get(keys[2]); x != nil && y != nil && z != nil {
		return []rawnbt.Tag{x, y, z}
	}
	return nil
}

func (s *shift) whole(t rawnbt.Tag) {
	s.corners(t.Items()...)
	s.corners(xyz("").in(t.Fields())...)
}

func (s *shift) fields(c rawnbt.Compound, keys positionKeys) {
	for _, f := range c {
		if slices.Contains(keys.whole, f.Name) {
			s.whole(f.Value)
		}
	}
	for _, keys := range keys.triples {
		s.corners(keys.in(c)...)
	}
}

// entity moves an entity, the places that it remembers, and those that ride with it.
func (s *shift) entity(t rawnbt.Tag) {
	c := t.Fields()
	s.fields(c, entityKeys)
	for _, memory := range c.Get("Brain").Fields().Get("memories").Fields() {
		s.whole(memory.Value.Fields().Get("value").Fields().Get("pos"))
	}
	for _, passenger := range c.Get("Passengers").Items() {
		s.entity(passenger)
	}
	if vehicle := c.Get("Riding"); vehicle != nil { // before 1.9
		s.entity(vehicle)
	}
}

func (s *shift) tick(t rawnbt.Tag) { s.corners(ownPosition.in(t.Fields())...) }

// start moves a structure, whose first column moves by the given columns.
func (s *shift) start(t rawnbt.Tag, columns Pos) {
	c := t.Fields()
	s.column(c, "ChunkX", "ChunkZ", columns)
	for _, done := range c.Get("Processed").Items() {
		s.column(done.Fields(), "X", "Z", columns)
	}
	s.whole(c.Get("BB"))
	for _, child := range c.Get("Children").Items() {
		piece := child.Fields()
		s.fields(piece, pieceKeys)
		if ground, known := piece.Get("HPos").Coordinate(); known && ground >= 0 { // -1 until it is built
			s.add(piece.Get("HPos"), s.offset.Y)
		}
		for _, box := range piece.Get("Entrances").Items() {
			s.whole(box)
		}
		for _, junction := range piece.Get("junctions").Items() {
			s.corners(junctionKeys.in(junction.Fields())...)
		}
	}
}

func (s *shift) column(c rawnbt.Compound, keyX, keyZ string, by Pos) {
	if x, z := c.Get(keyX), c.Get(keyZ); x != nil && z != nil {
		s.add(x, by.X)
		s.add(z, by.Z)
	}
}

// MoveBlockEntity returns a block entity as it is on the cell at to, having come from
// another. It returns false if a position in it could not be moved.
func MoveBlockEntity(value components.Raw, from, to voxel.Pos) (components.Raw, bool) {
	value = slices.Clone(value)
	c, ok := rawnbt.Tag(value).Compound()
	s := shift{offset: to.Sub(from), failed: !ok}
	s.fields(c, blockEntityKeys)
	// One that was pasted, or that came from a renamed file, did not have its cell's position.
	own := ownPosition.in(c)
	if old, known := cellOf(own); known {
		s.offset = to.Sub(old)
	}
	s.corners(own...)
	return value, !s.failed
}

// cellOf returns the cell that three numbers are in.
func cellOf(numbers []rawnbt.Tag) (p voxel.Pos, known bool) {
	if len(numbers) != 3 {
		return p, false
	}
	x, okX := numbers[0].Coordinate()
	y, okY := numbers[1].Coordinate()
	z, okZ := numbers[2].Coordinate()
	return voxel.At(x, y, z), okX && okY && okZ
}
