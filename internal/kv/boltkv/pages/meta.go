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

// DefaultPageSize is the page size of the files that voxeldb creates. A file that
// bbolt's own tools have rewritten may have another.
const DefaultPageSize = 4096

// noFreelist is the Meta.Freelist of a state that has none.
const noFreelist ID = math.MaxUint64

// A Meta describes one committed state.
type Meta struct {
	PageSize int
	Root     ID // of the tree of buckets
	Freelist ID
	End      ID // the high-water mark: one past the last page
	TxID     uint64
	Page     ID // the meta page that holds this description: 0 or 1
}

// Size returns the number of bytes that the state needs. The file may be longer.
func (m Meta) Size() int64 { return int64(m.End) * int64(m.PageSize) }

// HasFreelist reports whether the state lists its free pages. It does not after a
// commit with bbolt's NoFreelistSync, or "bbolt surgery freelist abandon". Every
// page that no tree reaches is then free.
func (m Meta) HasFreelist() bool { return m.Freelist != noFreelist }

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
		Page:     id,
	}
	if m.End <= firstDataPage || m.End > maxFileSize/ID(pageSize) {
		return Meta{}, damaged(id, "meta page gives a length of %d pages", m.End)
	}
	return m, nil
}
