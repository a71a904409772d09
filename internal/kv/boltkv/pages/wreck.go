package pages

import (
	"errors"
	"io"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// A Wreck is what can be made of a file that [Open] may refuse.
type Wreck struct {
	// States are those of the intact meta pages, the newest first. Unless there
	// are two, the last commit may be missing from them.
	States   []*File
	PageSize int
	// Damage is what is wrong with the meta pages and the file's length.
	Damage []error

	source source
}

// Examine reads the meta pages of the file r, which has the given size. If
// neither is intact, pages are taken to have usualPageSize bytes.
func Examine(r io.ReaderAt, size int64, usualPageSize int) (*Wreck, error) {
	w := &Wreck{PageSize: usualPageSize, source: source{reader: r, size: size}}
	for id := range firstDataPage {
		meta, err := readMeta(&w.source, id, int64(id)*int64(w.PageSize))
		if err == nil && id > 0 && meta.PageSize != w.PageSize {
			err = damaged(id, "meta page gives a page size of %d", meta.PageSize)
		}
		switch {
		case err == nil:
			w.States, w.PageSize = append(w.States, &File{w.source, meta}), meta.PageSize
		case errors.Is(err, errs.ErrCorrupt):
			w.Damage = append(w.Damage, err)
		default:
			return nil, err
		}
	}
	if s := w.States; len(s) == 2 && s[1].meta.TxID > s[0].meta.TxID {
		s[0], s[1] = s[1], s[0]
	}
	if len(w.States) > 0 {
		if err := w.States[0].checkLength(); err != nil {
			w.Damage = append(w.Damage, err)
		}
	}
	return w, nil
}

// Recognize returns [errs.ErrNotWorld] unless the file starts like a database.
func (w *Wreck) Recognize() error { return recognize(&w.source) }

// Pages returns the number of pages in the file, counting a partial one.
func (w *Wreck) Pages() ID { return ID((w.source.size + int64(w.PageSize) - 1) / int64(w.PageSize)) }

// maxLooseValue is far above any value that a world has.
const maxLooseValue = 64 << 20

// Glean calls fn on what look like the values in page id, if it looks like a
// leaf, and on those of the buckets that are inline in it. Offset is the
// value's place in the file. Nothing vouches for them: they may be old,
// overwritten in part, or cut short by the end of the file.
func (w *Wreck) Glean(id ID, fn func(key, value []byte, offset int64)) error {
	start := int64(id) * int64(w.PageSize)
	if w.source.size-start < headerSize {
		return nil
	}
	b, err := w.source.read(id, start, headerSize)
	if err != nil {
		return err
	}
	h := parseHeader(b)
	if h.id != id || h.kind != leafPage {
		return nil
	}
	size := min((int64(h.overflow)+1)*int64(w.PageSize), w.source.size-start)
	return w.glean(&page{header: h, size: size}, start, fn)
}

// glean reads the leaf p, which is at start in the file.
func (w *Wreck) glean(p *page, start int64, fn func(key, value []byte, offset int64)) (err error) {
	table := min(headerSize+int64(p.count)*elementSize, p.size)
	if p.loaded, err = w.source.read(p.id, start, table); err != nil {
		return err
	}
	var file File
	// Elements do not overlap, so honest ones never exhaust this.
	budget := p.size
	for i := 0; headerSize+int64(i+1)*elementSize <= table; i++ {
		e, _ := file.element(p, i) // it is loaded
		size := min(e.end(), p.size) - e.start
		if e.keySize == 0 || e.keySize > maxKeySize || size <= e.keySize || size > min(budget, maxLooseValue) {
			continue
		}
		budget -= size
		b, err := w.source.read(p.id, start+e.start, size)
		if err != nil {
			return err
		}
		key, value, offset := b[:e.keySize:e.keySize], b[e.keySize:], start+e.start+e.keySize
		if e.flags != bucketFlag {
			fn(key, value, offset)
		} else if !p.inline && len(value) >= bucketHeaderSize+headerSize {
			inline := page{header: parseHeader(value[bucketHeaderSize:]), size: int64(len(value)) - bucketHeaderSize, inline: true}
			inline.kind = leafPage
			if err := w.glean(&inline, offset+bucketHeaderSize, fn); err != nil {
				return err
			}
		}
	}
	return nil
}
