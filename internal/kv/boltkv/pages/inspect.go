package pages

import (
	"errors"
	"io"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// An Inspection is what can be learned about a file that may be too damaged for
// [Open].
type Inspection struct {
	// States are those of the intact meta pages, the newest first. Unless there
	// are two, the last commit may be missing from them.
	States   []*File
	PageSize int
	// Damage is what is wrong with the meta pages and the file's length.
	Damage []error

	source source
}

// Inspect reads the meta pages of the file r, which has the given size. Unless
// both are intact and agree, it detects the page size from the other pages.
func Inspect(r io.ReaderAt, size int64) (*Inspection, error) {
	src := source{reader: r, size: size}
	pageSize := DefaultPageSize
	if first, err := readMeta(&src, 0, 0); err == nil {
		pageSize = first.PageSize
	}
	in, err := inspect(src, pageSize)
	if err != nil || len(in.States) == 2 {
		return in, err
	}
	if pageSize, _, err = detectPageSize(&src, pageSize); err != nil {
		return nil, err
	}
	return inspect(src, pageSize)
}

// inspect is [Inspect] for a given page size.
func inspect(src source, pageSize int) (*Inspection, error) {
	in := &Inspection{PageSize: pageSize, source: src}
	for id := range firstDataPage {
		meta, err := readMeta(&src, id, int64(id)*int64(pageSize))
		if err == nil && meta.PageSize != pageSize {
			err = damaged(id, "meta page gives a page size of %d", meta.PageSize)
		}
		switch {
		case err == nil:
			in.States = append(in.States, &File{src, meta})
		case errors.Is(err, errs.ErrCorrupt):
			in.Damage = append(in.Damage, err)
		default:
			return nil, err
		}
	}
	if s := in.States; len(s) == 2 && s[1].meta.TxID > s[0].meta.TxID {
		s[0], s[1] = s[1], s[0]
	}
	if len(in.States) > 0 {
		if err := in.States[0].checkLength(); err != nil {
			in.Damage = append(in.Damage, err)
		}
	}
	return in, nil
}

// HasLastCommit reports whether States[0] is certain to be the last state that
// was committed. It is not if a meta page is damaged, or has been replaced by a
// copy of the other, as "bbolt surgery revert-meta-page" does.
func (in *Inspection) HasLastCommit() bool {
	return len(in.States) == 2 && in.States[0].meta.TxID != in.States[1].meta.TxID
}

// Recognize returns [errs.ErrNotWorld] unless the file starts like a database.
func (in *Inspection) Recognize() error { return recognize(&in.source) }

// Pages returns the number of pages in the file, counting a partial one.
func (in *Inspection) Pages() ID {
	return ID((in.source.size + int64(in.PageSize) - 1) / int64(in.PageSize))
}

// maxScannedValue limits what a damaged length can make ScanLeaf allocate. It is
// far above the size of any value in a world.
const maxScannedValue = 64 << 20

// ScanLeaf calls fn on what look like the values in page id, if it looks like a
// leaf, and on those of the buckets that are inline in it. Offset is the
// value's place in the file. The values are unchecked: they may be old,
// overwritten in part, or cut short by the end of the file.
func (in *Inspection) ScanLeaf(id ID, fn func(key, value []byte, offset int64)) error {
	start := int64(id) * int64(in.PageSize)
	if in.source.size-start < headerSize {
		return nil
	}
	b, err := in.source.read(id, start, headerSize)
	if err != nil {
		return err
	}
	h := parseHeader(b)
	if h.id != id || h.kind != leafPage {
		return nil
	}
	size := min((int64(h.overflow)+1)*int64(in.PageSize), in.source.size-start)
	return in.scanLeaf(&page{header: h, size: size}, start, fn)
}

// scanLeaf reads the leaf p, which is at start in the file.
func (in *Inspection) scanLeaf(p *page, start int64, fn func(key, value []byte, offset int64)) (err error) {
	table := min(headerSize+int64(p.count)*elementSize, p.size)
	if p.loaded, err = in.source.read(p.id, start, table); err != nil {
		return err
	}
	var file File
	// Intact elements do not overlap, so together they are no larger than the page.
	// The budget keeps damaged ones from making this read more than that.
	budget := p.size
	for i := 0; headerSize+int64(i+1)*elementSize <= table; i++ {
		e, _ := file.element(p, i) // cannot fail, as the table is loaded
		size := min(e.end(), p.size) - e.start
		if e.keySize == 0 || e.keySize > maxKeySize || size <= e.keySize || size > min(budget, maxScannedValue) {
			continue
		}
		budget -= size
		b, err := in.source.read(p.id, start+e.start, size)
		if err != nil {
			return err
		}
		key, value, offset := b[:e.keySize:e.keySize], b[e.keySize:], start+e.start+e.keySize
		if e.flags != bucketFlag {
			fn(key, value, offset)
		} else if !p.inline && len(value) >= bucketHeaderSize+headerSize {
			inline := page{header: parseHeader(value[bucketHeaderSize:]), size: int64(len(value)) - bucketHeaderSize, inline: true}
			inline.kind = leafPage
			if err := in.scanLeaf(&inline, offset+bucketHeaderSize, fn); err != nil {
				return err
			}
		}
	}
	return nil
}
