package pages

import (
	"fmt"
	"hash/fnv"
	"math"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// After its header a meta page has the magic number, version, page size and
// flags (4 bytes each), then the root page, a sequence, the freelist page, the
// page count, the transaction id and an FNV-1a sum of all those (8 bytes each).
const (
	metaSize = headerSize + 64
	magic    = 0xED0CDAED
	version  = 2

	minPageSize = 512
	maxPageSize = 16 << 20
	maxFileSize = 1 << 56 // keeps offsets far from overflow
)

// NoFreelist is the Freelist of a file written with bbolt's NoFreelistSync.
const NoFreelist ID = math.MaxUint64

// A Meta describes one committed state.
type Meta struct {
	PageSize int
	Root     ID // of the tree of buckets
	Freelist ID
	End      ID // the high-water mark: one past the last page
	TxID     uint64
}

// Size returns the number of bytes that the state needs. The file may be longer.
func (m Meta) Size() int64 { return int64(m.End) * int64(m.PageSize) }

// page returns the meta page that bbolt writes m to.
func (m Meta) page() ID { return ID(m.TxID % 2) }

func newestMeta(src *source) (Meta, error) {
	if err := recognize(src); err != nil {
		return Meta{}, err
	}
	first, err := readMeta(src, 0, 0)
	if err != nil {
		return Meta{}, err
	}
	second, err := readMeta(src, 1, int64(first.PageSize))
	switch {
	case err != nil:
		return Meta{}, err
	case second.PageSize != first.PageSize:
		return Meta{}, damaged(1, "meta pages disagree on the page size: %d and %d", first.PageSize, second.PageSize)
	case second.TxID > first.TxID:
		return second, nil
	default:
		return first, nil
	}
}

func readMeta(src *source, id ID, offset int64) (Meta, error) {
	if src.size < offset+metaSize {
		return Meta{}, errs.Corrupt("file is truncated: its %d bytes end before meta page %d does", src.size, id)
	}
	b, err := src.read(id, offset, metaSize)
	if err != nil {
		return Meta{}, err
	}
	body := b[headerSize:]
	sum := fnv.New64a()
	_, _ = sum.Write(body[:56]) // never fails
	if sum.Sum64() != order.Uint64(body[56:]) || order.Uint32(body) != magic {
		return Meta{}, damaged(id, "meta page checksum mismatch")
	}
	if v := order.Uint32(body[4:]); v != version {
		return Meta{}, fmt.Errorf("%w: it is a bbolt file of version %d", errs.ErrNotWorld, v)
	}
	if parseHeader(b) != (header{id: id, kind: metaPage}) {
		return Meta{}, damaged(id, "meta page has a bad header")
	}
	pageSize := order.Uint32(body[8:])
	if pageSize < minPageSize || pageSize > maxPageSize {
		return Meta{}, damaged(id, "meta page gives a page size of %d", pageSize)
	}
	m := Meta{
		PageSize: int(pageSize),
		Root:     ID(order.Uint64(body[16:])),
		Freelist: ID(order.Uint64(body[32:])),
		End:      ID(order.Uint64(body[40:])),
		TxID:     order.Uint64(body[48:]),
	}
	if m.End <= firstDataPage || m.End > maxFileSize/ID(pageSize) {
		return Meta{}, damaged(id, "meta page gives a length of %d pages", m.End)
	}
	return m, nil
}

// recognize tells a database, however damaged its start, from any other file.
// It looks for the magic number, and failing that for a page that states its
// own position.
func recognize(src *source) error {
	if src.size == 0 {
		return fmt.Errorf("%w: the file is empty", errs.ErrNotWorld)
	}
	const (
		probeSize = 128 << 10
		magicEnd  = headerSize + 4
	)
	start, err := src.read(0, 0, min(src.size, probeSize))
	if err != nil {
		return err
	}
	if len(start) >= magicEnd && order.Uint32(start[headerSize:]) == magic {
		return nil
	}
	for pageSize := minPageSize; pageSize < len(start); pageSize *= 2 {
		for id := 1; id*pageSize+magicEnd <= len(start); id++ {
			b := start[id*pageSize:]
			if id == 1 && order.Uint32(b[headerSize:]) == magic {
				return nil
			}
			h := parseHeader(b)
			if id > 1 && h.id == ID(id) && (h.kind == leafPage || h.kind == freelistPage) && h.overflow == 0 {
				return nil
			}
		}
	}
	return fmt.Errorf("%w: the file is not a database", errs.ErrNotWorld)
}
