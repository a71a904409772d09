package surface

import (
	"cmp"
	"context"
	"errors"
	"image/color"
	"math"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/base/blockname"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/heights"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/picture"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Viewer finds what a player would see of each column, looking down. It starts from the heights,
// and loads chunks only for the columns that those do not settle.
//
// A floor is a block under the viewer with room above it for a player, or else water. Failing that,
// a column shows the first block that has any room above it, or else the cut at the viewer's height.
type Viewer struct {
	world  item.Reader
	blocks *schema.BlockTable
	height int64
	depths bool

	looks    [math.MaxUint16 + 1]look // filled as ids are met
	patch    picture.Patch
	searches []search // of the columns of patch that are not settled
}

// headroom is the height of a player, in blocks.
const headroom = 2

// A look is how a block appears from above.
type look uint8

const (
	unknown look = iota
	open
	water
	solid
)

// A search is the descent through one column.
type search struct {
	ceiling int64 // the y of the last solid block
	column  int   // in the patch
	inWater bool  // the column has been found to show water, and only its depth is left
}

// NewViewer returns a Viewer at a height, or above everything if that is nil. With
// depths, it measures water.
func NewViewer(w item.Reader, blocks *schema.BlockTable, height *int, depths bool) *Viewer {
	const beyondAll = 1 << 32
	v := &Viewer{world: w, blocks: blocks, height: beyondAll, depths: depths}
	if height != nil {
		v.height = min(max(int64(*height), -beyondAll), beyondAll)
	}
	return v
}

// Look returns the columns of the heights under a key, or nil if they have no surface. The
// result is valid until the next call.
func (v *Viewer) Look(ctx context.Context, key item.Key) (*picture.Patch, error) {
	value, err := v.world.Get(key)
	tops := item.As[*heights.Patch](value)
	if tops != nil {
		tops, err = Patch(v.world, key, tops)
	}
	if err != nil || tops == nil {
		return nil, err
	}
	from := min(v.start(tops), v.height+headroom-1)
	if len(v.searches) == 0 || from < math.MinInt32 {
		return &v.patch, nil
	}
	err = descend(v.world, key, int32(from), func(s heights.Slab) (int32, bool) {
		v.searchSlab(s, from)
		return int32(from), len(v.searches) > 0 && ctx.Err() == nil
	})
	if errors.Is(err, errs.ErrCorrupt) && v.giveUpDepths() {
		err = nil
	}
	return &v.patch, cmp.Or(err, ctx.Err())
}

// start settles the columns that show their surface, starts a search for each of the others, and returns
// the highest surface among those.
func (v *Viewer) start(tops *heights.Patch) (highest int64) {
	v.searches, highest = v.searches[:0], math.MinInt32
	for i := range v.patch {
		top := tops.At(i%chunk.Size, i/chunk.Size)
		v.patch[i] = picture.Column{Y: top.Y, ID: top.ID}
		look := v.lookOf(top.ID)
		shown := look != open && int64(top.Y) < v.height
		if top.ID == voxel.Air || shown && (look == solid || !v.depths) {
			continue
		}
		if !shown {
			v.patch[i] = picture.Column{}
		}
		v.searches = append(v.searches, search{ceiling: math.MaxInt64 / 2, column: i, inWater: shown})
		highest = max(highest, int64(top.Y))
	}
	return highest
}

// searchSlab takes each search through the cells of a chunk that are not above from.
func (v *Viewer) searchSlab(s heights.Slab, from int64) {
	const area = chunk.Size * chunk.Size
	base := int64(s.Base)
	top := int(min(from-base, chunk.Size-1))
	if s.Cells == nil || !s.Cells.Contains(func(c voxel.Cell) bool { return v.lookOf(c.ID()) != open }) {
		return
	}
	var layer [area]voxel.Cell
	for y := top; y >= 0 && len(v.searches) > 0; y-- {
		s.Cells.Read(chunk.Index(y*area), layer[:])
		left := v.searches[:0]
		for _, search := range v.searches {
			if id := layer[search.column].ID(); v.lookOf(id) == open || !v.meet(&search, base+int64(y), id) {
				left = append(left, search)
			}
		}
		v.searches = left
	}
}

// meet shows a search the next block that is not open, and reports whether that settles its column.
func (v *Viewer) meet(s *search, y int64, id voxel.BlockID) (settled bool) {
	seen, here := &v.patch[s.column], picture.Column{Y: int32(y), ID: id}
	if v.lookOf(id) == water {
		if !s.inWater && y <= v.height {
			*seen, s.inWater = here, true
		}
		if s.inWater && v.depths {
			seen.Depth++
		}
		return s.inWater && (!v.depths || seen.Depth == picture.MaxDepth)
	}
	if s.inWater {
		seen.Bed = id
		return true
	}
	room := s.ceiling - y - 1
	switch s.ceiling = y; {
	case y < v.height && room >= headroom:
		*seen = here
		return true
	case y == v.height:
		here.Cut = room == 0
		*seen = here
	case y < v.height && room > 0 && (seen.Cut || seen.ID == voxel.Air):
		*seen = here
	}
	return false
}

// giveUpDepths reports whether the searches that are left only measure water, and if so leaves that
// unmeasured. A map is right without a depth, so a damaged chunk under the sea need not stop it.
func (v *Viewer) giveUpDepths() bool {
	for _, s := range v.searches {
		if !s.inWater {
			return false
		}
		v.patch[s.column].Depth = 0
	}
	return true
}

func (v *Viewer) lookOf(id voxel.BlockID) look {
	if v.looks[id] == unknown {
		v.classify(id)
	}
	return v.looks[id]
}

// classify goes by the name too, as a world may count an invisible block as surface. A colour makes one visible.
func (v *Viewer) classify(id voxel.BlockID) {
	switch t, _ := v.blocks.Type(id); {
	case !v.blocks.IsSurface(id), blockname.IsInvisible(t.Name) && t.Color == (color.RGBA{}):
		v.looks[id] = open
	case blockname.IsWater(t.Name):
		v.looks[id] = water
	default:
		v.looks[id] = solid
	}
}
