package migrate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// ReshapeOptions say where each cell goes: it is cropped, then moved by Offset,
// then wrapped into Shape. The zero value changes nothing.
type ReshapeOptions struct {
	// Crop, if set, keeps only the cells in a box, which keep their coordinates,
	// unwrapped as the box gives them. So to unwrap or widen a world with its seam in the
	// middle, crop from -size/2 to size/2. Otherwise they start in [0, size).
	Crop *voxel.Box
	// Offset need not be whole chunks. If it is not, chunks at the edge of what
	// is stored become partly air, which no generator will fill.
	Offset voxel.Pos
	// Shape, if set, is the dimension's new shape.
	Shape *schema.Shape
	// AllowLoss drops what would land outside the new shape and, where blocks
	// would land on each other, all but one. Otherwise that is a [LossError].
	AllowLoss bool
}

// Reshape moves every cell of one dimension, with its components: see [Step.In].
// A chunk's own components go to the chunk in which its centre lands. Records, and
// positions inside values, are left as they are, and [Result.Notes] says so.
//
// What was imported from Minecraft is the exception. A column's data stays with its
// column, on the chunk at y = 0, so the new shape must have that chunk. Entities and
// ticks go with their cells, and the game's own positions in NBT are moved.
func Reshape(o ReshapeOptions) Step {
	return Step{name: "reshape", alone: true, planIn: func(p *dimensionPass, _ string) error { return p.planMove(o) }}
}

// Trim keeps only the cells in b, with their components, in one dimension: see [Step.In].
// A Minecraft column that b passes through keeps its data, but for entities and ticks outside b.
func Trim(b voxel.Box) Step {
	step := Reshape(ReshapeOptions{Crop: &b})
	step.name = "trim"
	return step
}

// Loss is the content that a reshape has no place for.
type Loss struct {
	Outside  Count `json:"outside"`  // what falls outside the new shape
	Collided Count `json:"collided"` // what lands on something that was kept
}

// A LossError refuses a reshape that would lose something.
type LossError struct{ Loss }

func (e *LossError) Error() string {
	return fmt.Sprintf("reshaping would lose content: outside the new shape, %s; colliding with others, %s", describeLoss(e.Outside), describeLoss(e.Collided))
}

func describeLoss(c Count) string {
	text := fmt.Sprintf("blocks: %d, components: %d", c.Blocks, c.Components)
	if c.Entities+c.Ticks > 0 {
		text += fmt.Sprintf(", entities: %d, scheduled ticks: %d", c.Entities, c.Ticks)
	}
	return text
}

// A move is where a pass puts cells. By default it leaves them where they are.
type move struct {
	window    []space.Span // the part of the source to keep
	offset    voxel.Pos
	shape     schema.Shape
	allowLoss bool
	planned   bool // a step asked for it

	loss     Loss
	homeless bool // the loss includes columns, for lack of a chunk to hold their data
}

func (m *move) touches(p chunk.Pos) bool {
	return slices.ContainsFunc(m.window, func(s space.Span) bool { return s.Touches(p) })
}

// target returns where a cell goes, unwrapped, or false if it is cropped.
func (m *move) target(p voxel.Pos) (voxel.Pos, bool) {
	for _, span := range m.window {
		if p.In(span.Box) {
			return p.Add(span.Shift).Add(m.offset), true
		}
	}
	return voxel.Pos{}, false
}

func (p *dimensionPass) planMove(o ReshapeOptions) (err error) {
	old := p.source.Shape()
	m, window := move{shape: old, allowLoss: o.AllowLoss, planned: o != ReshapeOptions{}}, old.Bounds()
	if o.Shape != nil {
		m.shape = *o.Shape
	}
	if o.Crop != nil {
		window = *o.Crop
	}
	if err := m.shape.Validate(); err != nil {
		return err
	}
	if m.window, err = space.Split(old, window); err != nil {
		return err
	} else if len(m.window) == 0 {
		return errors.New("the box has no cell of the world, so nothing would be left")
	}
	m.offset = m.shape.Wrap(o.Offset)
	const farthest = min(math.MaxUint32, math.MaxInt)
	if min(m.offset.X, m.offset.Y, m.offset.Z) < -farthest || max(m.offset.X, m.offset.Y, m.offset.Z) > farthest {
		return fmt.Errorf("an offset of %v moves everything %w", o.Offset, store.ErrOutOfBounds)
	}
	p.move = m
	return nil
}

// checkLoss returns a [LossError] if the pass lost content without permission.
// Otherwise it adds the loss to the job's result.
func (p *dimensionPass) checkLoss() error {
	loss := p.move.loss
	if loss != (Loss{}) && !p.move.allowLoss {
		if p.move.homeless {
			return fmt.Errorf("%w; %s", &LossError{loss}, homelessColumns)
		}
		return &LossError{loss}
	}
	p.Outside.add(loss.Outside)
	p.Collided.add(loss.Collided)
	return nil
}
