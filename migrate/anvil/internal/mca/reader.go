package mca

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A Reader is an open region file, of terrain or of entities.
type Reader struct {
	entry     *source.Entry
	file      source.File
	locations *locations
}

// locations are a region's table of each column's first sector and count of sectors.
type locations [sectorBytes]byte

func (l *locations) of(p Pos) (offset, sectors int64) {
	location := binary.BigEndian.Uint32(l[locationSize*slotIndex(p):])
	return int64(location>>8) * sectorBytes, int64(location & 0xff)
}

// Open returns nil for an empty file, which is common and has no columns.
func Open(e *source.Entry) (*Reader, error) {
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
	r := &Reader{entry: e, file: file, locations: new(locations)}
	if err := r.readAt(r.locations[:], 0); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close closes the file. R may be nil.
func (r *Reader) Close() {
	if r != nil {
		_ = r.file.Close() // The file was only read, so nothing can be lost.
	}
}

func (r *Reader) readAt(dst []byte, offset int64) error {
	if n, err := r.file.ReadAt(dst, offset); n < len(dst) {
		return source.Cause(err)
	}
	return nil
}

// A Slot is what a region file holds for one column, not yet decompressed.
type Slot struct {
	file    *source.Entry
	table   *locations
	At      Pos
	offset  int64
	sectors []byte // the column's sectors, as far as the file has them
	cut     bool   // the file ends within those sectors
	err     error
}

// Slot returns the data of the column at p, or nil if r is nil or has none.
func (r *Reader) Slot(p Pos) *Slot {
	if r == nil {
		return nil
	}
	offset, sectors := r.locations.of(p)
	if offset == 0 && sectors == 0 {
		return nil
	}
	s := &Slot{file: r.entry, table: r.locations, At: p, offset: offset}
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
func (r *Reader) oversized(offset, left int64) (int64, error) {
	var prefix [prefixBytes - 1]byte
	if err := r.readAt(prefix[:], offset); err != nil {
		return 0, err
	}
	length := int64(binary.BigEndian.Uint32(prefix[:]))
	if min(length, left) > MaxDocumentBytes {
		return 0, fmt.Errorf("%w: it has %d bytes, and the limit is %d MiB", errs.ErrTooLarge, length, MaxDocumentBytes>>20)
	}
	return max(manySectors, (length+int64(len(prefix))+sectorBytes-1)/sectorBytes) * sectorBytes, nil
}

// Misplaced reports whether the position in the data of s, if one was found, fails to
// give that slot. The game goes by the slot. But if the claimed slot has the very same
// sectors, the file's table is wrong, and the true column is lost.
func (s *Slot) Misplaced(claimed Pos, found bool) (bool, error) {
	if !found || slotIndex(claimed) == slotIndex(s.At) {
		return !found, nil
	}
	if offset, _ := s.table.of(claimed); offset == s.offset {
		return true, fmt.Errorf("its data is that of chunk %v", claimed)
	}
	return true, nil
}

// Place names s for messages, which say "chunk" as Minecraft's tools do.
func (s *Slot) Place() string { return fmt.Sprintf("%v: chunk %v at byte %d", s.file, s.At, s.offset) }

// A LengthFit says how the length that is stored with a column fits its whole stream.
type LengthFit int

// The stored length is right, or the stream is whole although that is too short or too long.
const (
	LengthRight LengthFit = iota
	LengthShort
	LengthLong
)

// Document returns the NBT in s.
func (s *Slot) Document() (root nbt.Compound, fit LengthFit, err error) {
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
				return root, LengthLong, nil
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
				return root, LengthShort, nil
			}
		}
	}
	if err != nil {
		return nil, fit, err
	}
	root, err = nbt.Parse(data)
	return root, LengthRight, err
}

func parseWhole(method compression, body []byte) (nbt.Compound, error) {
	data, err := method.decompress(body)
	if err != nil {
		return nil, err
	}
	return nbt.Parse(data)
}

func (s *Slot) readExternal(method compression) (data []byte, err error) {
	name := externalName(s.At)
	file, err := s.file.Parent().Find(name)
	if err == nil {
		data, err = file.ReadAll(MaxDocumentBytes)
	}
	if err == nil {
		data, err = method.decompress(data)
	}
	if err != nil {
		return nil, fmt.Errorf("its data is in %s: %w", name, source.Cause(err))
	}
	return data, nil
}
