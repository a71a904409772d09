package pages

// A freelist page holds 8-byte page ids. If there are too many for the count
// in its header, the first slot holds the count instead.
const (
	idSize       = 8
	countInFirst = 0xFFFF
)

type freelist struct {
	page
	start, end int64 // the ids' place in the page
}

// CheckFreelistHeader checks what bbolt relies on when it loads the freelist:
// that the page is one, and holds as many entries as it claims.
func (f *File) CheckFreelistHeader() error {
	_, err := f.freelist()
	return err
}

// FreeBytes returns the size of the pages in the freelist, if there is one, and of
// the file after its last page.
func (f *File) FreeBytes() (int64, error) {
	unused := f.source.size - f.meta.Size()
	if !f.meta.HasFreelist() {
		return unused, nil
	}
	l, err := f.freelist()
	if err != nil {
		return 0, err
	}
	return unused + (l.end-l.start)/idSize*int64(f.meta.PageSize), nil
}

func (f *File) freelist() (freelist, error) {
	var l freelist
	if err := f.load(&l.page, f.meta.Freelist, f.meta.Page); err != nil {
		return l, err
	}
	if l.kind != freelistPage {
		return l, damaged(l.id, "should be the freelist, but has flags %#x", l.kind)
	}
	l.start = headerSize
	count := uint64(l.count)
	if count == countInFirst {
		count = order.Uint64(l.loaded[headerSize:])
		l.start += idSize
	}
	if count > uint64(l.size-l.start)/idSize || count >= uint64(f.meta.End) {
		return l, damaged(l.id, "the freelist cannot hold the %d entries that it claims", count)
	}
	l.end = l.start + int64(count)*idSize
	return l, nil
}

// eachFree calls fn on each page that l lists, and stops at an error.
func (f *File) eachFree(l *freelist, fn func(ID) error) error {
	const step = 64 << 10
	for offset := l.start; offset < l.end; offset += step {
		ids, err := f.slice(&l.page, offset, min(step, l.end-offset))
		if err != nil {
			return err
		}
		for ; len(ids) > 0; ids = ids[idSize:] {
			id := ID(order.Uint64(ids))
			if !f.holds(id) {
				return damaged(l.id, "the freelist has page %d, outside the file's %d pages", id, f.meta.End)
			}
			if err := fn(id); err != nil {
				return err
			}
		}
	}
	return nil
}
