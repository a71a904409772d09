package lattice_test

import (
	"math"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/store/lattice"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAGlobalSplitsIntoOriginAndLocal(t *testing.T) {
	for _, c := range []struct {
		g lattice.Global
		o lattice.Origin
		p lattice.Local
	}{
		{global(0, 15, 16), origin(0, 0, 16), local(0, 15, 0)},
		{global(-1, -16, -17), origin(-16, -16, -32), local(15, 0, 15)},
		{global(math.MaxInt, math.MinInt, 35), origin(math.MaxInt-15, math.MinInt, 32), local(15, 0, 3)},
	} {
		equal(t, "origin", c.g.Origin(), c.o)
		equal(t, "local", c.g.Local(), c.p)
		equal(t, "global", must(c.o.Global(c.p)), c.g)
	}
}

func TestIndexesRunAlongXThenYThenZ(t *testing.T) {
	for p := range box(0, 0, 0, 16, 16, 16).All() {
		index := p.X + 16*p.Y + 256*p.Z
		equal(t, "index", must(lattice.Local(p).Index()), index)
		equal(t, "local", must(lattice.LocalOf(index)), lattice.Local(p))
	}
}

func TestInvalidLocalsOriginsAndIndexesAreErrors(t *testing.T) {
	var c lattice.Chunk
	for _, p := range []lattice.Local{local(16, 0, 0), local(0, -1, 0), local(0, 0, math.MinInt)} {
		for _, err := range []error{errOf(p.Index()), errOf(origin(0, 0, 0).Global(p)), errOf(c.Block(p)), errOf(c.HasBlock(p)), c.SetBlock(p, stone)} {
			wantErr(t, err, lattice.ErrInvalid, p.String())
		}
	}
	for _, o := range []lattice.Origin{origin(1, 0, 0), origin(0, -8, 0), origin(16, 16, 17)} {
		wantErr(t, errOf(o.Global(local(0, 0, 0))), lattice.ErrInvalid, o.String())
	}
	wantErr(t, errOf(lattice.LocalOf(-1)), lattice.ErrInvalid)
	wantErr(t, errOf(lattice.LocalOf(4096)), lattice.ErrInvalid, "4096")
}

func TestRotationsAreNumberedAsInHytopia(t *testing.T) {
	table := strings.Fields(`
		x,y,z   -z,y,x   -x,y,-z  z,y,-x
		-x,-y,z -z,-y,-x x,-y,-z  z,-y,x
		-y,x,z  -z,x,-y  y,x,-z   z,x,y
		y,-x,z  -z,-x,y  -y,-x,-z z,-x,-y
		x,z,-y  y,z,x    -x,z,y   -y,z,-x
		x,-z,y  -y,-z,x  -x,-z,-y y,-z,-x`)
	numbers := strings.NewReplacer("x", "1", "y", "2", "z", "3")
	for i, want := range table {
		r := lattice.Rotation(i)
		check(t, r.Validate())
		equal(t, r.String(), r.Apply(voxel.At(1, 2, 3)).String(), "("+numbers.Replace(want)+")")
	}
	equal(t, "name", (lattice.UpNX + 1).String(), "NX_90")
	equal(t, "number", lattice.UpNZ+3, 23)

	invalid := lattice.Rotation(25)
	wantErr(t, lattice.Rotation(24).Validate(), lattice.ErrInvalid, "24")
	equal(t, "name", invalid.String(), "Rotation(25)")
	equal(t, "vector", invalid.Apply(voxel.At(1, 2, 3)), voxel.At(1, 2, 3))
}
