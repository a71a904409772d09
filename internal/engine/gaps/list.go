// Package gaps lets a listing skip deleted keys.
//
// A deletion leaves a tombstone, in a draft, in the cache and then in the index, and
// a listing has to step over each one. So a listing that meets several in a row
// follows them to their end, and records that range as a [Gap]. Later listings jump
// over it. Whoever creates a key splits the gap that holds it.
package gaps

import (
	"iter"

	"github.com/voxeldb/voxeldb/internal/format/item"
)

// Stamps yields, in order, the keys in a range that exist or have a tombstone. An
// error ends it.
type Stamps func(item.Range) iter.Seq2[item.Stamp, error]

// A Recorder is told of consecutive tombstones.
type Recorder interface {
	// Record notes that no key exists from the given one through the tombstone's. It
	// returns the first key after that which may exist.
	Record(from item.Key, tombstone item.Stamp) item.Key
	// Close ends the run.
	Close()
}

// Keys yields the keys in a range that exist. It calls record at the start of each run
// of tombstones that it follows. An error ends it.
func Keys(keys item.Range, stamps Stamps, record func() Recorder) iter.Seq2[item.Key, error] {
	return func(yield func(item.Key, error) bool) {
		// Following a run costs about as much as stepping over this many tombstones.
		worthFollowing := 8
	restart:
		for rest := keys; ; {
			run := 0
			for stamp, err := range stamps(rest) {
				if err != nil || stamp.Exists {
					if run = 0; !yield(stamp.Key, err) {
						return
					}
				} else if run++; run == worthFollowing {
					if end := follow(keys, stamp, stamps, record()); end != stamp.Key.Next() {
						rest = keys.From(end)
						continue restart
					}
					worthFollowing *= 2 // keys outside the range may lie between all of them
				}
			}
			return
		}
	}
}

// follow records the run that starts at a tombstone, and returns its end. A gap must
// be empty for any listing, so this looks at keys outside the range too.
func follow(keys item.Range, first item.Stamp, stamps Stamps, r Recorder) (end item.Key) {
	defer r.Close()
	upToLast := func(from item.Key) (item.Key, bool) {
		_, more := keys(from)
		return from, more
	}
	end = r.Record(first.Key, first)
restart:
	for {
		for stamp, err := range stamps(item.Range(upToLast).From(end)) {
			if err != nil || stamp.Exists {
				break // the listing meets the error again, if it is in its range
			}
			if end = r.Record(end, stamp); end != stamp.Key.Next() {
				continue restart
			}
		}
		return end
	}
}
