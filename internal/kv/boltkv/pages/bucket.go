package pages

import "bytes"

// A bucket's value is its root page and a sequence (8 bytes each). If the root
// is 0, the bucket's only leaf follows inline.
const bucketHeaderSize = 16

// findBucket reads the root node of a top-level bucket into root.
func (f *File) findBucket(root *page, name string) (found bool, err error) {
	var p page
	if err := f.loadNode(&p, f.meta.Root, f.meta.Page); err != nil {
		return false, err
	}
	value, err := f.find(&p, []byte(name), bucketFlag)
	if err != nil {
		return false, err
	}
	if value == nil {
		// Garbled names would otherwise make a world look like some other database.
		return false, f.checkOrder(&p)
	}
	return true, f.loadBucket(root, value, p.id)
}

func (f *File) checkOrder(leaf *page) error {
	var previous []byte
	for i := range int(leaf.count) {
		_, key, err := f.key(leaf, i)
		if err != nil {
			return err
		}
		if bytes.Compare(key, previous) <= 0 {
			return outOfOrder(leaf.id, i)
		}
		previous = key
	}
	return nil
}

// loadBucket reads into root the root node of the bucket with the given value,
// which is stored in page from.
func (f *File) loadBucket(root *page, value []byte, from ID) error {
	if len(value) < bucketHeaderSize {
		return damaged(from, "a bucket's header has only %d bytes", len(value))
	}
	id, body := ID(order.Uint64(value)), value[bucketHeaderSize:]
	switch {
	case id != 0 && len(body) == 0:
		return f.loadNode(root, id, from)
	case id != 0 || len(body) < headerSize:
		return damaged(from, "a bucket must have either a root page or an inline one")
	}
	h := parseHeader(body)
	if h != (header{kind: leafPage, count: h.count}) {
		return damaged(from, "an inline bucket has a bad header")
	}
	h.id = from
	*root = page{header: h, size: int64(len(body)), loaded: body, inline: true}
	return f.checkCount(root)
}
