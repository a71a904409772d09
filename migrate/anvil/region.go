package anvil

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

const (
	regionSide   = 32 // in columns
	sectorBytes  = 4096
	firstSector  = 2 // after the locations and the save times
	prefixBytes  = 5 // a column's length and compression type
	locationSize = 4

	manySectors   = 255 // the largest count, which servers also write for more
	maxOverlength = 4   // Minestom counts the length's own bytes in it
)

// A region is an open region file, of terrain or of entities.
type region struct {
	entry     *source.Entry
	file      source.File
	locations *locations
}

// locations are a region's table of each column's first sector and count of sectors.
type locations [sectorBytes]byte

func slotIndex(p point) int { return p.x&(regionSide-1) + regionSide*(p.z&(regionSide-1)) }

func (l *locations) of(p point) (offset, sectors int64) {
	location := binary.BigEndian.Uint32(l[locationSize*slotIndex(p):])
	return int64(location>>8) * sectorBytes, int64(location & 0xff)
}

// openRegion returns nil for an empty file, which is common and has no columns.
func openRegion(e *source.Entry) (*region, error) {
	switch {
	case e.Size() == 0:
		return nil, nil
	case e.Size() < sectorBytes:
		return nil, fmt.Errorf("cut short: its %d bytes do not hold a region's header", e.Size())
	}
	file, err := e.OpenAt(maxZippedRegionBytes)
	if err != nil {
		return nil, source.Cause(err)
	}
	r := &region{entry: e, file: file, locations: new(locations)}
	if err := r.readAt(r.locations[:], 0); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *region) close() {
	if r != nil {
		_ = r.file.Close() // The file was only read, so nothing can be lost.
	}
}

func (r *region) readAt(dst []byte, offset int64) error {
	if n, err := r.file.ReadAt(dst, offset); n < len(dst) {
		return source.Cause(err)
	}
	return nil
}

// A slot is what a region file holds for one column, not yet decompressed.
type slot struct {
	file    *source.Entry
	table   *locations
	at      point
	offset  int64
	sectors []byte // the column's sectors, as far as the file has them
	cut     bool   // the file ends within those sectors
	err     error
}

// slot returns the data of the column at p, or nil if r is nil or has none.
func (r *region) slot(p point) *slot {
	if r == nil {
		return nil
	}
	offset, sectors := r.locations.of(p)
	if offset == 0 && sectors == 0 {
		return nil
	}
	s := &slot{file: r.entry, table: r.locations, at: p, offset: offset}
	size, left := sectors*sectorBytes, r.entry.Size()-s.offset
	switch {
	case s.offset < firstSector*sectorBytes:
		s.err = errors.New("its data would be in the file's header")
	case size == 0:
		s.err = errors.New("it has no sectors")
	case left < prefixBytes:
		s.err = fmt.Errorf("cut short: the file ends at byte %d", r.entry.Size())
	default:
		if sectors == manySectors {
			size, s.err = r.oversized(offset, left)
		}
		if s.err == nil {
			s.sectors, s.cut = make([]byte, min(size, left)), left < size
			s.err = r.readAt(s.sectors, s.offset)
		}
	}
	return s
}

// oversized returns the bytes of a column that has the largest count of sectors. Spigot,
// Paper and Forge then go by its length. The file has left bytes from offset on.
func (r *region) oversized(offset, left int64) (int64, error) {
	var prefix [prefixBytes - 1]byte
	if err := r.readAt(prefix[:], offset); err != nil {
		return 0, err
	}
	length := int64(binary.BigEndian.Uint32(prefix[:]))
	if min(length, left) > maxDocumentBytes {
		return 0, fmt.Errorf("%w: it has %d bytes, and the limit is %d MiB", store.ErrTooLarge, length, maxDocumentBytes>>20)
	}
	return max(manySectors, (length+int64(len(prefix))+sectorBytes-1)/sectorBytes) * sectorBytes, nil
}

// misplaced reports whether the position in the data of s, if one was found, fails to
// give that slot. The game goes by the slot. But if the claimed slot has the very same
// sectors, the file's table is wrong, and the true column is lost.
func (s *slot) misplaced(claimed point, found bool) (bool, error) {
	if !found || slotIndex(claimed) == slotIndex(s.at) {
		return !found, nil
	}
	if offset, _ := s.table.of(claimed); offset == s.offset {
		return true, fmt.Errorf("its data is that of chunk %v", claimed)
	}
	return true, nil
}

// place names s for messages, which say "chunk" as Minecraft's tools do.
func (s *slot) place() string { return fmt.Sprintf("%v: chunk %v at byte %d", s.file, s.at, s.offset) }

// A lengthFit says how the length that is stored with a column fits its whole stream.
type lengthFit int

const (
	lengthRight lengthFit = iota
	lengthShort
	lengthLong
)

// document returns the NBT in s.
func (s *slot) document() (root nbt.Compound, fit lengthFit, err error) {
	if s.err != nil {
		return nil, fit, s.err
	}
	length := int64(binary.BigEndian.Uint32(s.sectors)) - 1
	method, body := compression(s.sectors[prefixBytes-1]), s.sectors[prefixBytes:]
	var data []byte
	switch {
	case length < 0:
		err = errors.New("its length is 0")
	case method&external != 0:
		data, err = s.readExternal(method &^ external)
	case length > int64(len(body)):
		if length <= int64(len(body))+maxOverlength {
			if root, err = parseWhole(method, body); err == nil {
				return root, lengthLong, nil
			}
		}
		if err = fmt.Errorf("it has %d bytes, and its sectors hold %d", length, len(body)); s.cut {
			err = fmt.Errorf("cut short: it has %d bytes, and the file ends after %d", length, len(body))
		}
	default:
		// Some writers leave the type byte out of the length, so try again with all the
		// sectors. The stream's checksum still catches damage.
		if data, err = method.decompress(body[:length]); errors.Is(err, io.ErrUnexpectedEOF) {
			if root, retry := parseWhole(method, body); retry == nil {
				return root, lengthShort, nil
			}
		}
	}
	if err != nil {
		return nil, fit, err
	}
	root, err = nbt.Parse(data)
	return root, lengthRight, err
}

func parseWhole(method compression, body []byte) (nbt.Compound, error) {
	data, err := method.decompress(body)
	if err != nil {
		return nil, err
	}
	return nbt.Parse(data)
}

func (s *slot) readExternal(method compression) (data []byte, err error) {
	name := fmt.Sprintf("c.%d.%d.mcc", s.at.x, s.at.z)
	file, err := s.file.Parent().Find(name)
	if err == nil {
		data, err = file.ReadAll(maxDocumentBytes)
	}
	if err == nil {
		data, err = method.decompress(data)
	}
	if err != nil {
		return nil, fmt.Errorf("its data is in %s: %w", name, source.Cause(err))
	}
	return data, nil
}
