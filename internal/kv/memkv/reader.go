package memkv

import (
	"bytes"

	"github.com/voxeldb/voxeldb/internal/base/ordered"
)

// A reader is the [kv.Reader] of one View.
type reader struct {
	buckets map[string]*ordered.Set[entry]
	// A strict reader returns copies of the stored bytes, and zeroes them when the View ends.
	strict bool
	copies [][]byte
}

func (r *reader) Get(bucket string, key []byte) ([]byte, error) {
	if entries := r.buckets[bucket]; entries != nil {
		if e, found := entries.Get(entry{key: key}); found {
			return r.lend(e.value), nil
		}
	}
	return nil, nil
}

func (r *reader) Scan(bucket string, start []byte, fn func(key, value []byte) bool) error {
	if entries := r.buckets[bucket]; entries != nil {
		for e := range entries.From(entry{key: start}) {
			if !fn(r.lend(e.key), r.lend(e.value)) {
				break
			}
		}
	}
	return nil
}

func (r *reader) lend(b []byte) []byte {
	if r.strict {
		b = bytes.Clone(b)
		r.copies = append(r.copies, b)
	}
	return b[:len(b):len(b)]
}

func (r *reader) invalidate() {
	for _, b := range r.copies {
		clear(b)
	}
}
