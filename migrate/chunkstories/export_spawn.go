package chunkstories

import (
	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/voxel"
)

// A spawnSearch finds the exported surface that is nearest to the middle of the export.
type spawnSearch struct {
	ground   voxel.Pos // in the game's world
	distance int64
	found    bool
}

// add takes in the surface of the chunk at a position in the world that is exported.
func (s *spawnSearch) add(p *placement, at chunk.Pos, surface *chunkSurface) {
	// The chunk's origin, from the middle.
	left := int64(at.X-p.x.lo)*chunk.Size - int64(p.x.length())*chunk.Size/2
	top := int64(at.Z-p.z.lo)*chunk.Size - int64(p.z.length())*chunk.Size/2
	origin := p.toGame(at).Origin()
	for column, block := range surface {
		if block.id == voxel.Air {
			continue
		}
		local := voxel.At(column%chunk.Size, int(block.y), column/chunk.Size)
		x, z, ground := left+int64(local.X), top+int64(local.Z), origin.Add(local)
		distance := x*x + z*z
		if !s.found || distance < s.distance || distance == s.distance && ground.Y > s.ground.Y {
			s.ground, s.distance, s.found = ground, distance, true
		}
	}
}

// position returns where a player stands on what was found, or on the origin.
func (s *spawnSearch) position() value {
	return vector(float64(s.ground.X)+0.5, float64(s.ground.Y)+1, float64(s.ground.Z)+0.5)
}

func vector(x, y, z float64) value {
	return value{kind: objectKind, keys: []string{"x", "y", "z"}, items: []value{realValue(x), realValue(y), realValue(z)}}
}

// asVector returns a position, which is [x,y,z] or has those keys, in the only form that the
// game reads as a spawn.
func asVector(position *value) (v value, ok bool) {
	parts := []*value{position.get("x"), position.get("y"), position.get("z")}
	if position.kind == arrayKind && len(position.items) == len(parts) {
		parts = []*value{&position.items[0], &position.items[1], &position.items[2]}
	}
	x, okX := parts[0].number()
	y, okY := parts[1].number()
	z, okZ := parts[2].number()
	return vector(x, y, z), okX && okY && okZ
}

// chooseSpawn returns the first of some positions that is usable, or else one on the surface.
func (x *exporter) chooseSpawn(known ...*value) value {
	for _, position := range known {
		if spawn, ok := asVector(position); ok {
			return spawn
		}
	}
	spawn := x.spawn.position()
	x.report.Notef("the world has no spawn, so %s has one at %v", propertiesFile, x.spawn.ground.Add(voxel.At(0, 1, 0)))
	return spawn
}
