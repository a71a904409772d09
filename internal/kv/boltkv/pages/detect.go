package pages

import (
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// magicEnd is the offset in a meta page at which the magic number ends.
const magicEnd = headerSize + 4

// recognize returns [errs.ErrNotWorld] unless src is a bbolt database. One whose
// start is damaged is recognized by its other pages.
func recognize(src *source) error {
	if src.size == 0 {
		return fmt.Errorf("%w: the file is empty", errs.ErrNotWorld)
	}
	start, err := src.read(0, 0, min(src.size, magicEnd))
	if err != nil || hasMagic(start) {
		return err
	}
	if _, found, err := detectPageSize(src, DefaultPageSize); found || err != nil {
		return err
	}
	return fmt.Errorf("%w: the file is not a database", errs.ErrNotWorld)
}

func hasMagic(page []byte) bool {
	return len(page) >= magicEnd && order.Uint32(page[headerSize:]) == magic
}

// detectPageSize finds the page size without relying on a meta page. It tries the
// likely size and every power of two, and returns the one at which the most page
// headers are in place. If there are none at any size, it returns likely and false.
func detectPageSize(src *source, likely int) (pageSize int, found bool, err error) {
	most, err := countHeaders(src, likely)
	pageSize = likely
	for size := minPageSize; size <= maxPageSize && err == nil; size *= 2 {
		var n int
		if n, err = countHeaders(src, size); n > most {
			pageSize, most = size, n
		}
	}
	return pageSize, most > 0, err
}

// countHeaders returns how many of the file's first pages, after page 0, start as
// they should if pages have the given size. A page's header states its own id, so
// at a wrong size almost none does.
func countHeaders(src *source, pageSize int) (count int, err error) {
	const pagesToTry = 256
	size := int64(pageSize)
	for id := int64(1); id < pagesToTry && id*size+magicEnd <= src.size; id++ {
		start, err := src.read(ID(id), id*size, magicEnd)
		if err != nil {
			return 0, err
		}
		h := parseHeader(start)
		isData := h.kind == leafPage || h.kind == branchPage || h.kind == freelistPage
		if id == 1 && hasMagic(start) || id > 1 && h.id == ID(id) && isData && int64(h.overflow)*size < src.size {
			count++
		}
	}
	return count, nil
}
