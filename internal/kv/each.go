package kv

import "cmp"

// Each calls fn on each key of a bucket, in order, and returns its first error.
func Each(r Reader, bucket string, fn func(key, value []byte) error) (failure error) {
	err := r.Scan(bucket, nil, func(key, value []byte) bool {
		failure = fn(key, value)
		return failure == nil
	})
	return cmp.Or(failure, err)
}
