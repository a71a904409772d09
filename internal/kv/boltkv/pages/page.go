package pages

// A page starts with its id (8 bytes), kind (2), element count (2) and number
// of overflow pages (4).
const headerSize = 16

type kind uint16

const (
	branchPage   kind = 0x01
	leafPage     kind = 0x02
	metaPage     kind = 0x04
	freelistPage kind = 0x10
)

// firstDataPage follows the two meta pages.
const firstDataPage ID = 2

type header struct {
	id       ID
	kind     kind
	count    uint16
	overflow uint32
}

func parseHeader(b []byte) header {
	_ = b[headerSize-1]
	return header{
		id:       ID(order.Uint64(b)),
		kind:     kind(order.Uint16(b[8:])),
		count:    order.Uint16(b[10:]),
		overflow: order.Uint32(b[12:]),
	}
}

// A page is a page's header and content, including its overflow pages.
type page struct {
	header
	size   int64
	loaded []byte // a prefix of the page, at least the header; all of it if mapped or inline
	inline bool   // it is an inline bucket's leaf, stored as a value in page id
}

// holds reports whether id is in the range of pages that may be pointed to.
func (f *File) holds(id ID) bool { return id >= firstDataPage && id < f.meta.End }

// load reads page id, which page from points to, into p.
func (f *File) load(p *page, id, from ID) error {
	if !f.holds(id) {
		return damaged(from, "points to page %d, outside the file's %d pages", id, f.meta.End)
	}
	pageSize := int64(f.meta.PageSize)
	if pageSize < minPageSize || id > ID(maxFileSize/pageSize) {
		return damaged(id, "lies past the end of the file")
	}
	offset := int64(id) * pageSize
	first, err := f.source.read(id, offset, pageSize)
	if err != nil {
		return err
	}
	h := parseHeader(first)
	if h.id != id {
		return damaged(id, "its header says page %d (reached from page %d)", h.id, from)
	}
	size := (int64(h.overflow) + 1) * pageSize
	if ID(h.overflow) >= f.meta.End-id || size > f.source.size-offset {
		return damaged(id, "its %d overflow pages run past the end of the file", h.overflow)
	}
	*p = page{header: h, size: size, loaded: first}
	if f.source.reader == nil {
		p.loaded = f.source.data[offset : offset+size]
	}
	return nil
}

// slice returns n bytes at offset in p. Neither is negative.
func (f *File) slice(p *page, offset, n int64) ([]byte, error) {
	end := offset + n
	if end <= int64(len(p.loaded)) {
		return p.loaded[offset:end:end], nil
	}
	if end > p.size {
		return nil, damaged(p.id, "an element ends at byte %d of %d", end, p.size)
	}
	return f.source.read(p.id, int64(p.id)*int64(f.meta.PageSize)+offset, n)
}
