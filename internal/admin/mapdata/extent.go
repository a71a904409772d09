package mapdata

import (
	"cmp"
	"context"
	"errors"
	"image"
	"sort"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
)

// Land is the answer to [Extent], whose request is a dimension's name. It is found from the keys of
// the heights, and so is in whole chunks. The boxes are nil if there are none, and may cross a seam.
type Land struct {
	All     *Box
	Cluster *Box // the adjoining regions that have the most land
}

// A cluster is chosen from no more than these. A world that has more gets one from its western part.
const (
	mostListedHeights = 1 << 18
	mostListedRegions = 1 << 14
)

func extent(ctx context.Context, w *store.World, dimension string) (Land, error) {
	return view(ctx, w, Layer{Dimension: dimension}, func(tx *store.Tx) (l Land, err error) {
		regions, listErr := listRegions(tx)
		l.Cluster = regions.largestCluster()
		l.All, err = enclose(tx)
		if err = cmp.Or(err, listErr); errors.Is(err, store.ErrCorrupt) && l.Cluster != nil {
			l.All, err = cmp.Or(l.All, l.Cluster), nil
		}
		return l, bridge.Fail(tx, err)
	})
}

// enclose finds the edges of the land by binary search, in each half of a wrapped axis.
func enclose(tx *store.Tx) (*Box, error) {
	shape := tx.Shape()
	parts := []Area{AreaOf(shape)}
	halve := func(middle func(first, second *Area)) {
		for i, a := range parts {
			middle(&parts[i], &a)
			parts = append(parts, a)
		}
	}
	if shape.SizeX != 0 {
		halve(func(west, east *Area) { west.Max.X, east.Min.X = west.Max.X/2, west.Max.X/2 })
	}
	if shape.SizeZ != 0 {
		halve(func(north, south *Area) { north.Max.Y, south.Min.Y = north.Max.Y/2, north.Max.Y/2 })
	}
	e := enclosure{shape: shape}
	for _, part := range parts {
		switch a, err := shrink(tx, part); {
		case err != nil:
			return nil, err
		case !a.Empty():
			e.add(BoxOf(a))
		}
	}
	return e.box(), nil
}

// shrink returns the smallest area that has all the land in a.
func shrink(tx *store.Tx, a Area) (_ Area, err error) {
	if found, err := hasLand(tx, a); !found || err != nil {
		return Area{}, err
	}
	// margin returns the width of the empty strip along one edge.
	margin := func(most int, strip func(s *Area, width int)) int {
		return sort.Search(most, func(i int) bool {
			s := a
			strip(&s, i+1)
			found, failure := hasLand(tx, s)
			err = cmp.Or(err, failure)
			return found
		})
	}
	a.Min.X += margin(a.Dx(), func(s *Area, width int) { s.Max.X = s.Min.X + width })
	a.Max.X -= margin(a.Dx(), func(s *Area, width int) { s.Min.X = s.Max.X - width })
	a.Min.Y += margin(a.Dy(), func(s *Area, width int) { s.Max.Y = s.Min.Y + width })
	a.Max.Y -= margin(a.Dy(), func(s *Area, width int) { s.Min.Y = s.Max.Y - width })
	return a, err
}

// A regionMap is the land in each column of regions.
type regionMap struct {
	wrap  image.Point   // the size of the world in regions, or 0
	order []image.Point // of their keys, so that ties are always decided alike
	land  map[image.Point]plot
}

type plot struct {
	area   Area
	chunks int
}

func (p plot) with(other plot) plot { return plot{p.area.Union(other.area), p.chunks + other.chunks} }

func listRegions(tx *store.Tx) (regionMap, error) {
	m := regionMap{wrap: image.Pt(tx.Shape().SizeX, tx.Shape().SizeZ).Div(region.Size), land: map[image.Point]plot{}}
	b := newBudget(mostListedHeights, finalTime)
	for key, err := range bridge.SnapshotOf(tx).Keys(bridge.DimensionOf(tx).OfKind(item.Heights)) {
		if err != nil {
			return m, err
		}
		r := key.Place().Region
		at := image.Pt(r.X, r.Z)
		if m.land[at].chunks == 0 {
			m.order = append(m.order, at)
		}
		if m.land[at] = m.land[at].with(plot{areaAt(key), 1}); !b.spend() || len(m.land) == mostListedRegions {
			break
		}
	}
	return m, nil
}

// largestCluster empties m.
func (m regionMap) largestCluster() *Box {
	var best plot
	for _, at := range m.order {
		if p := m.takeCluster(at); p.chunks > best.chunks {
			best = p
		}
	}
	if best.chunks == 0 {
		return nil
	}
	a, size := best.area, m.wrap.Mul(region.Chunks)
	if size.X != 0 && a.Dx() >= size.X {
		a.Min.X, a.Max.X = 0, size.X
	}
	if size.Y != 0 && a.Dy() >= size.Y {
		a.Min.Y, a.Max.Y = 0, size.Y
	}
	return new(BoxOf(a))
}

// takeCluster removes a region and all that adjoin it, across seams too.
func (m regionMap) takeCluster(start image.Point) (cluster plot) {
	for queue := []image.Point{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		wrapped := image.Pt(space.Wrap(at.X, m.wrap.X), space.Wrap(at.Y, m.wrap.Y))
		p, found := m.land[wrapped]
		if !found {
			continue
		}
		delete(m.land, wrapped)
		p.area = p.area.Add(at.Sub(wrapped).Mul(region.Chunks))
		cluster = cluster.with(p)
		for _, dx := range [...]int{0, 1, -1} {
			queue = append(queue, at.Add(image.Pt(dx, 0)), at.Add(image.Pt(dx, 1)), at.Add(image.Pt(dx, -1)))
		}
	}
	return cluster
}
