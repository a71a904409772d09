package journal

import (
	"encoding/binary"

	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/seal"
)

// KeyBytes is the length of a key in the journal, and among what is set aside.
const KeyBytes = 10

// Key returns the key of the first segment of the group that starts with a
// commit, or of what was set aside from one.
func Key(commit uint64) []byte { return append(commitKey(commit), 0, 0) }

// ParseKey returns the commit that any segment's key is for.
func ParseKey(key []byte) (commit uint64, ok bool) {
	if len(key) != KeyBytes {
		return 0, false
	}
	return binary.BigEndian.Uint64(key), true
}

// Split returns the records of a group that starts with the commit first.
func Split(group seal.Value, first uint64) ([]Record, error) {
	var records []Record
	r := wire.NewReader(group.Payload)
	for r.Len() > 0 {
		records = append(records, r.Bytes())
	}
	if len(records) == 0 || group.Commit < first || group.Commit-first != uint64(len(records)-1) {
		r.Fail()
	}
	return records, r.Close("group")
}
