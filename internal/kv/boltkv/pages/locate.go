package pages

// Locate returns where in the file the value of key is. The size is 0 unless it is
// the only value in its bucket, and the bucket has pages of its own. bbolt moves
// such a value only when the bucket is written to.
func (f *File) Locate(bucket string, key []byte) (offset, size int64, err error) {
	var p page
	if found, err := f.findBucket(&p, bucket); !found || err != nil || p.inline || p.kind != leafPage || p.count != 1 {
		return 0, 0, err
	}
	value, err := f.find(&p, key, 0)
	return int64(p.id)*int64(f.meta.PageSize) + headerSize + elementSize + int64(len(key)), int64(len(value)), err
}
