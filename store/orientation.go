package store

import "github.com/voxeldb/voxeldb/voxel"

// An Orientation mirrors a box, and then turns it about the vertical axis. The zero
// value leaves it as it is.
type Orientation struct {
	MirrorX, MirrorZ bool // reverse that axis
	// Turns is a number of quarter turns, each of which takes +x to +z: clockwise, on a
	// map with x to the right and z downwards. A negative number turns the other way.
	Turns int
}

// Direction returns the direction d, such as (1,0,0), after o has mirrored and turned it.
func (o Orientation) Direction(d voxel.Pos) voxel.Pos {
	if o.MirrorX {
		d.X = -d.X
	}
	if o.MirrorZ {
		d.Z = -d.Z
	}
	for range o.Turns & 3 {
		d.X, d.Z = -d.Z, d.X
	}
	return d
}

// Size returns the size of a box after o has turned it. An odd number of turns swaps X and Z.
func (o Orientation) Size(size voxel.Pos) voxel.Pos {
	if o.Turns&1 != 0 {
		size.X, size.Z = size.Z, size.X
	}
	return size
}

func (o Orientation) changesNothing() bool {
	const x, z = 1, 2 // no other orientation keeps this direction
	return o.Direction(voxel.At(x, 0, z)) == voxel.At(x, 0, z)
}

func (o Orientation) inverse() Orientation {
	if o.MirrorX == o.MirrorZ { // otherwise it is a reflection, which undoes itself
		o.Turns = -o.Turns
	}
	return o
}

// A placement maps the cells of one box to those of another.
type placement struct {
	orientation Orientation
	from, to    voxel.Pos // the first box's lowest corner, and where it goes
}

// place orients a box and puts its lowest corner at corner.
func place(b voxel.Box, o Orientation, corner voxel.Pos) placement {
	diagonal := o.Direction(b.Size().Sub(voxel.At(1, 1, 1)))
	return placement{o, b.Min, corner.Sub(voxel.At(min(diagonal.X, 0), 0, min(diagonal.Z, 0)))}
}

func (p placement) pos(at voxel.Pos) voxel.Pos {
	return p.orientation.Direction(at.Sub(p.from)).Add(p.to)
}

func (p placement) box(b voxel.Box) voxel.Box {
	return voxel.Span(p.pos(b.Min), p.pos(b.Max.Sub(voxel.At(1, 1, 1))))
}

func (p placement) inverse() placement { return placement{p.orientation.inverse(), p.to, p.from} }
