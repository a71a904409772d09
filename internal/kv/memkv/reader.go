package memkv

import "bytes"

// A reader is the [kv.Reader] of one View. It returns copies of the stored bytes,
// so that it can zero them when the View ends.
type reader struct {
	buckets map[string][]entry
	copies  [][]byte
}

func (r *reader) Get(bucket string, key []byte) ([]byte, error) {
	entries := r.buckets[bucket]
	if i, found := search(entries, key); found {
		return r.copyOf(entries[i].value), nil
	}
	return nil, nil
}

func (r *reader) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	entries := r.buckets[bucket]
	i, _ := search(entries, start)
	for _, e := range entries[i:] {
		if !fn(r.copyOf(e.key), r.copyOf(e.value)) {
			break
		}
	}
	return nil
}

func (r *reader) copyOf(b []byte) []byte {
	b = bytes.Clone(b)
	r.copies = append(r.copies, b)
	return b
}

func (r *reader) invalidate() {
	for _, b := range r.copies {
		clear(b)
	}
}
