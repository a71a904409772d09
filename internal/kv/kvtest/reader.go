package kvtest

import "bytes"

// A reader lends out copies for the length of one View.
type reader struct {
	buckets map[string][]entry
	lent    [][]byte
}

func (r *reader) Get(bucket string, key []byte) ([]byte, error) {
	entries := r.buckets[bucket]
	if i, found := search(entries, key); found {
		return r.lend(entries[i].value), nil
	}
	return nil, nil
}

func (r *reader) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	entries := r.buckets[bucket]
	i, _ := search(entries, start)
	for _, e := range entries[i:] {
		if !fn(r.lend(e.key), r.lend(e.value)) {
			break
		}
	}
	return nil
}

func (r *reader) lend(b []byte) []byte {
	b = bytes.Clone(b)
	r.lent = append(r.lent, b)
	return b
}

func (r *reader) spoil() {
	for _, b := range r.lent {
		clear(b)
	}
}
