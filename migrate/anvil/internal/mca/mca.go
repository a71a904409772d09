// Package mca reads and writes Minecraft's region files, which are named like r.0.0.mca.
//
// A region file holds up to 32×32 columns, each as one compressed NBT document. It is made of sectors
// of 4 KiB. The first says which sectors each column has, and the second when each was saved. A column
// that needs too many is in a file of its own beside the region's, named like c.0.0.mcc.
//
// What the documents mean is left to package anvil.
package mca

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// Side is the width of a region, in columns.
const Side = 32

// The limits on input, both inclusive.
const (
	MaxDocumentBytes     = 64 << 20  // of one column or level.dat, compressed or not
	maxZippedRegionBytes = 512 << 20 // of a region file that a zip has compressed
)

var errDocumentSize = fmt.Errorf("%w: more than %d MiB once decompressed", errs.ErrTooLarge, MaxDocumentBytes>>20)

const (
	sectorBytes  = 4096
	firstSector  = 2 // after the locations and the save times
	prefixBytes  = 5 // a column's length and compression type
	locationSize = 4

	manySectors   = 255 // the largest count, which servers also write for more
	maxOverlength = 4   // Minestom counts the length's own bytes in it
)

// A Pos is the x and z of a column, in columns, or of a square of them such as a region, in those squares.
type Pos struct{ X, Z int }

// At is shorthand for Pos{X: x, Z: z}.
func At(x, z int) Pos { return Pos{x, z} }

// String returns a form like "(3,-7)".
func (p Pos) String() string { return fmt.Sprintf("(%d,%d)", p.X, p.Z) }

// Compare orders positions by x and then by z.
func (p Pos) Compare(q Pos) int { return cmp.Or(cmp.Compare(p.X, q.X), cmp.Compare(p.Z, q.Z)) }

// slotIndex returns the place of a column in the tables of its region.
func slotIndex(p Pos) int { return p.X&(Side-1) + Side*(p.Z&(Side-1)) }

var regionName = regexp.MustCompile(`(?i)^r\.(0|-?[1-9]\d{0,8})\.(0|-?[1-9]\d{0,8})\.mca$`)

// RegionOf returns the position in the name of a region file.
func RegionOf(e *source.Entry) (p Pos, named bool) {
	match := regionName.FindStringSubmatch(e.Name())
	if match == nil || e.IsDir() {
		return Pos{}, false
	}
	p.X, _ = strconv.Atoi(match[1]) // nine digits fit
	p.Z, _ = strconv.Atoi(match[2])
	return p, true
}

// externalName returns the name of the file that holds a column which is too large for its region.
func externalName(column Pos) string { return fmt.Sprintf("c.%d.%d.mcc", column.X, column.Z) }
