// Package voxel has the basic value types of a world: cells, positions and boxes.
package voxel

import "fmt"

// A BlockID names a type of block. A world's block table gives ids their names.
type BlockID uint16

// Air is the id of no block. Air can be lit, so test a cell with [Cell.IsAir].
const Air BlockID = 0

// A Cell is the content of one position: a block id in bits 0-15, sunlight in
// bits 16-19, block light in bits 20-23 and meta in bits 24-31.
type Cell uint32

// Empty is unlit air, which is what a position holds until it is written.
const Empty Cell = 0

// MaxLight is the brightest sunlight or block light.
const MaxLight = 15

const (
	sunlightShift   = 16
	blocklightShift = 20
	metaShift       = 24
)

// Block returns an unlit cell of the given type, with meta 0.
func Block(id BlockID) Cell { return Cell(id) }

// ID returns the type of the block in c.
func (c Cell) ID() BlockID { return BlockID(c) }

// IsAir reports whether c holds no block, whatever its light and meta.
func (c Cell) IsAir() bool { return c.ID() == Air }

// Sunlight returns the light from the sky, from 0 to [MaxLight].
func (c Cell) Sunlight() uint8 { return uint8(c>>sunlightShift) & MaxLight }

// Blocklight returns the light from other blocks, from 0 to [MaxLight].
func (c Cell) Blocklight() uint8 { return uint8(c>>blocklightShift) & MaxLight }

// Meta returns the byte whose meaning is the game's: a rotation, a growth stage.
func (c Cell) Meta() uint8 { return uint8(c >> metaShift) }

// WithID returns c with its block id replaced.
func (c Cell) WithID(id BlockID) Cell { return c&^0xFFFF | Cell(id) }

// WithSunlight returns c with its sunlight replaced, capped at [MaxLight].
func (c Cell) WithSunlight(level uint8) Cell { return c.withLight(sunlightShift, level) }

// WithBlocklight returns c with its block light replaced, capped at [MaxLight].
func (c Cell) WithBlocklight(level uint8) Cell { return c.withLight(blocklightShift, level) }

// WithMeta returns c with its meta replaced.
func (c Cell) WithMeta(meta uint8) Cell { return c&^(0xFF<<metaShift) | Cell(meta)<<metaShift }

func (c Cell) withLight(shift uint, level uint8) Cell {
	return c&^(MaxLight<<shift) | Cell(min(level, MaxLight))<<shift
}

// String returns a form like "{id 7 sun 15 light 0 meta 2}".
func (c Cell) String() string {
	return fmt.Sprintf("{id %d sun %d light %d meta %d}", c.ID(), c.Sunlight(), c.Blocklight(), c.Meta())
}
