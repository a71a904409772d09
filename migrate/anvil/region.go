package anvil

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

const (
	regionSide   = 32 // in columns
	sectorBytes  = 4096
	firstSector  = 2 // after the locations and the save times
	prefixBytes  = 5 // a column's length and compression type
	locationSize = 4
)

// A region is an open region file, of terrain or of entities.
type region struct {
	entry     *source.Entry
	file      source.File
	locations [sectorBytes]byte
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
	r := &region{entry: e, file: file}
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
	location := binary.BigEndian.Uint32(r.locations[locationSize*(p.x&(regionSide-1)+regionSide*(p.z&(regionSide-1))):])
	if location == 0 {
		return nil
	}
	s := &slot{file: r.entry, at: p, offset: int64(location>>8) * sectorBytes}
	size, left := int64(location&0xff)*sectorBytes, r.entry.Size()-s.offset
	switch {
	case s.offset < firstSector*sectorBytes:
		s.err = errors.New("its data would be in the file's header")
	case size == 0:
		s.err = errors.New("it has no sectors")
	case left < prefixBytes:
		s.err = fmt.Errorf("cut short: the file ends at byte %d", r.entry.Size())
	default:
		s.sectors, s.cut = make([]byte, min(size, left)), left < size
		s.err = r.readAt(s.sectors, s.offset)
	}
	return s
}

// place names s for messages, which say "chunk" as Minecraft's tools do.
func (s *slot) place() string { return fmt.Sprintf("%v: chunk %v at byte %d", s.file, s.at, s.offset) }

// document returns the NBT in s, and whether the length stored with it was too short.
func (s *slot) document() (root nbt.Compound, shortLength bool, err error) {
	if s.err != nil {
		return nil, false, s.err
	}
	length := int64(binary.BigEndian.Uint32(s.sectors)) - 1
	method, body := compression(s.sectors[prefixBytes-1]), s.sectors[prefixBytes:]
	var data []byte
	switch {
	case length < 0:
		err = errors.New("its length is 0")
	case method&external != 0:
		data, err = s.readExternal(method &^ external)
	case length > int64(len(body)) && s.cut:
		err = fmt.Errorf("cut short: it has %d bytes, and the file ends after %d", length, len(body))
	case length > int64(len(body)):
		err = fmt.Errorf("it has %d bytes, and its sectors hold %d", length, len(body))
	default:
		data, err = method.decompress(body[:length])
		// Some writers leave the type byte out of the length, so try again with all the
		// sectors. The stream's checksum still catches damage.
		if shortLength = errors.Is(err, io.ErrUnexpectedEOF); shortLength {
			if whole, retry := method.decompress(body); retry == nil {
				data, err = whole, nil
			}
		}
	}
	if err != nil {
		return nil, false, err
	}
	root, err = nbt.Parse(data)
	return root, shortLength, err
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
