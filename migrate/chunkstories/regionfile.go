package chunkstories

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/store"
)

const (
	magic     = "SRTSKNHC"
	slotCount = region.Chunks * region.Chunks * region.Chunks

	// airLength stands for a chunk of air in the table of a headerless file.
	airLength = -1

	// maxRegionBytes is about twice the largest 0x2E file there can be.
	maxRegionBytes = 256 << 20
)

// A version is a format of region file.
type version int

const (
	headerless version = 0
	version2D  version = 0x2D
	version2E  version = 0x2E
)

func (v version) String() string {
	if v == headerless {
		return "headerless"
	}
	return fmt.Sprintf("0x%X", int(v))
}

// A regionFile is a file cut into records, which share its memory.
type regionFile struct {
	version      version
	slots        []slot // those that are not absent, in the file's order
	trailer      []byte // what follows the last record
	wrongLengths bool   // the table's lengths are wrong, so the records were read in sequence
}

// A slot is one chunk's place in a file, with its record or what is wrong there.
type slot struct {
	index, offset int
	record        record
	err           error
}

// slotChunk returns the chunk that a slot of a region holds.
func slotChunk(r region.Pos, index int) chunk.Pos {
	const n = region.Chunks
	return chunk.Pos{X: r.X*n + index/(n*n), Y: r.Y*n + index/n%n, Z: r.Z*n + index%n}
}

// splitRegion cuts a file into records. It returns an error only if it can find none;
// other damage is in the slots.
func splitRegion(data []byte) (regionFile, error) {
	c := cursor{rest: data}
	v := headerless
	if bytes.HasPrefix(data, []byte(magic)) {
		c.bytes(len(magic), "the header")
		switch v = version(c.int32("the header")); v {
		case version2D:
			c.int32("the header") // a year
		case version2E:
			c.int64("the header") // the time of saving
		default:
			c.failf("region version 0x%X is not known: %w", uint32(v), errors.ErrUnsupported)
		}
	}
	table := cursor{rest: c.bytes(4*slotCount, "the table of lengths")}
	if c.err != nil {
		return regionFile{}, c.err
	}
	lengths := make([]int, slotCount)
	for i := range lengths {
		if lengths[i] = table.int32("a length"); v == version2E {
			lengths[i] = max(lengths[i], 0)
		}
	}
	start := len(data) - len(c.rest)
	f := splitByLengths(v, lengths, data, start)
	if v != headerless && slices.ContainsFunc(f.slots, func(s slot) bool { return s.err != nil }) {
		if slots, ok := splitInSequence(v, lengths, data, start); ok {
			return regionFile{version: v, slots: slots, wrongLengths: true}, nil
		}
	}
	return f, nil
}

// splitByLengths trusts the table, so that damage stays inside one record.
func splitByLengths(v version, lengths []int, data []byte, offset int) regionFile {
	f := regionFile{version: v}
	for i, n := range lengths {
		s := slot{index: i, offset: offset}
		switch left := len(data) - offset; {
		case n == 0:
			continue
		case n == airLength && v == headerless:
			f.slots = append(f.slots, s)
			continue
		case n < 0:
			s.err = fmt.Errorf("its length is %d", n)
		case n > maxBlockBytes && v == headerless:
			s.err = fmt.Errorf("%w: its length is %d, and the limit is %d; the file may be no region at all", store.ErrTooLarge, n, maxBlockBytes)
		case n > left:
			s.err = fmt.Errorf("the file is cut short: %d of the record's %d bytes are there", left, n)
		}
		if s.err != nil {
			if later := slices.DeleteFunc(slices.Clone(lengths[i+1:]), func(n int) bool { return n == 0 }); len(later) > 0 {
				s.err = fmt.Errorf("%w; this loses %s too", s.err, report.Count(int64(len(later)), "later chunk"))
			}
			f.slots = append(f.slots, s)
			return f
		}
		c := cursor{rest: data[offset : offset+n]}
		if s.record = readRecord(v, &c); len(c.rest) > 0 {
			c.failf("the record has %d bytes, but the table says %d", n-len(c.rest), n)
		}
		s.err = c.err
		f.slots = append(f.slots, s)
		offset += n
	}
	f.trailer = data[offset:]
	return f
}

// splitInSequence reads the records one after another, as the game does, and uses a
// length only to tell whether a slot has a record. It succeeds if the records fill the
// file exactly.
func splitInSequence(v version, lengths []int, data []byte, offset int) (slots []slot, ok bool) {
	c := cursor{rest: data[offset:]}
	for i, n := range lengths {
		if n < 0 {
			return nil, false
		}
		if n > 0 {
			s := slot{index: i, offset: len(data) - len(c.rest)}
			s.record = readRecord(v, &c)
			slots = append(slots, s)
		}
	}
	return slots, c.err == nil && len(c.rest) == 0
}

// A regionWriter gathers a 0x2E file, whose records must come in slot order.
type regionWriter struct {
	data []byte
}

const tableOffset2E = len(magic) + 4 + 8

// begin starts a file with no chunks, reusing the previous file's buffer.
func (w *regionWriter) begin(saved time.Time) {
	w.data = append(w.data[:0], magic...)
	w.data = binary.BigEndian.AppendUint32(w.data, uint32(version2E))
	w.data = binary.BigEndian.AppendUint64(w.data, uint64(saved.UnixMilli()))
	w.data = append(w.data, make([]byte, 4*slotCount)...)
}

func (w *regionWriter) add(index int, r record) {
	start := len(w.data)
	w.data = r.append2E(w.data)
	binary.BigEndian.PutUint32(w.data[tableOffset2E+4*index:], uint32(len(w.data)-start))
}
