package mccolumn

import (
	"slices"

	"github.com/voxeldb/voxeldb/components"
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

func (s *shift) add(t tag, n int) { s.failed = !t.add(n) || s.failed }

// corners moves one position, or several in a row.
func (s *shift) corners(numbers ...tag) {
	for i := 0; i+2 < len(numbers); i += 3 {
		s.add(numbers[i], s.offset.X)
		s.add(numbers[i+1], s.offset.Y)
		s.add(numbers[i+2], s.offset.Z)
	}
}

// numbers returns the values of the three keys, or nothing if c lacks any.
func (c compound) numbers(keys triple) []tag {
	if x, y, z := c.get(keys[0]), c.get(keys[1]), c.get(keys[2]); x != nil && y != nil && z != nil {
		return []tag{x, y, z}
	}
	return nil
}

func (s *shift) whole(t tag) {
	s.corners(t.items()...)
	s.corners(t.fields().numbers(xyz(""))...)
}

func (s *shift) fields(c compound, keys positionKeys) {
	for _, f := range c {
		if slices.Contains(keys.whole, f.name) {
			s.whole(f.value)
		}
	}
	for _, keys := range keys.triples {
		s.corners(c.numbers(keys)...)
	}
}

// entity moves an entity, the places that it remembers, and those that ride with it.
func (s *shift) entity(t tag) {
	c := t.fields()
	s.fields(c, entityKeys)
	for _, memory := range c.get("Brain").fields().get("memories").fields() {
		s.whole(memory.value.fields().get("value").fields().get("pos"))
	}
	for _, passenger := range c.get("Passengers").items() {
		s.entity(passenger)
	}
	if vehicle := c.get("Riding"); vehicle != nil { // before 1.9
		s.entity(vehicle)
	}
}

func (s *shift) tick(t tag) { s.corners(t.fields().numbers(ownPosition)...) }

// start moves a structure, whose first column moves by the given columns.
func (s *shift) start(t tag, columns Pos) {
	c := t.fields()
	s.column(c, "ChunkX", "ChunkZ", columns)
	for _, done := range c.get("Processed").items() {
		s.column(done.fields(), "X", "Z", columns)
	}
	s.whole(c.get("BB"))
	for _, child := range c.get("Children").items() {
		piece := child.fields()
		s.fields(piece, pieceKeys)
		if ground, known := piece.get("HPos").coordinate(); known && ground >= 0 { // -1 until it is built
			s.add(piece.get("HPos"), s.offset.Y)
		}
		for _, box := range piece.get("Entrances").items() {
			s.whole(box)
		}
		for _, junction := range piece.get("junctions").items() {
			s.corners(junction.fields().numbers(junctionKeys)...)
		}
	}
}

func (s *shift) column(c compound, keyX, keyZ string, by Pos) {
	if x, z := c.get(keyX), c.get(keyZ); x != nil && z != nil {
		s.add(x, by.X)
		s.add(z, by.Z)
	}
}

// MoveBlockEntity returns a block entity as it is on the cell at to, having come from
// another. It returns false if a position in it could not be moved.
func MoveBlockEntity(value components.Raw, from, to voxel.Pos) (components.Raw, bool) {
	value = slices.Clone(value)
	c, ok := tag(value).compound()
	s := shift{offset: to.Sub(from), failed: !ok}
	s.fields(c, blockEntityKeys)
	// One that was pasted, or that came from a renamed file, did not have its cell's position.
	own := c.numbers(ownPosition)
	if old, known := cellOf(own); known {
		s.offset = to.Sub(old)
	}
	s.corners(own...)
	return value, !s.failed
}

// cellOf returns the cell that three numbers are in.
func cellOf(numbers []tag) (p voxel.Pos, known bool) {
	if len(numbers) != 3 {
		return p, false
	}
	x, okX := numbers[0].coordinate()
	y, okY := numbers[1].coordinate()
	z, okZ := numbers[2].coordinate()
	return voxel.At(x, y, z), okX && okY && okZ
}
