package repair

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/schema"
)

func knownBucket(name string) bool { return slices.Contains(disk.Buckets, name) }

// checkValues reports what is in the file without being part of the world.
func (v *verifier) checkValues() error {
	return v.tree.walk(v.ctx, pages.Visitor{
		Bucket: func(name string) bool {
			if !knownBucket(name) {
				v.note(Finding{Problem: Unlisted, Place: Place{Kind: File}, Detail: fmt.Sprintf("there is a bucket called %.64q", name)})
			}
			return knownBucket(name)
		},
		Value: func(bucket string, key, value []byte) error {
			if len(key) == 0 || !v.checkValue(bucket, key, value) {
				v.note(Finding{Problem: Unlisted, Place: Place{Kind: File}, Detail: fmt.Sprintf("bucket %q has a stray value under the key %.64x", bucket, key)})
			}
			return nil
		},
	})
}

// checkValue checks that a stored value is part of the world. It reports an
// unlisted item itself, and returns false for a stray value that is no item.
func (v *verifier) checkValue(bucket string, key, value []byte) bool {
	switch bucket {
	case schema.BucketRegions, schema.BucketHeightmaps:
		// Bytes that are not an intact frame are ignored here. Either they belong to a
		// listed item, whose damage has been reported, or they are the harmless
		// remains of a damaged item that has since been replaced.
		for part := range disk.Parts(key, value) {
			if !v.checkListed(item.Kind(part.Kind), part.Key) {
				return false
			}
		}
		return true
	case schema.BucketComponents:
		return v.checkListed(item.Components, key)
	case schema.BucketRecords:
		return v.checkListed(item.Record, key)
	case schema.BucketHistory:
		return v.checkListed(item.History, key)
	case schema.BucketCatalog:
		return bytes.HasPrefix(key, []byte(disk.EpochsPrefix)) || v.checkListed(item.Kind(key[0]), key)
	case schema.BucketIndex:
		return v.hasGaps || len(key) == 8 && v.nodes[binary.BigEndian.Uint64(key)]
	case schema.BucketJournal:
		commit, _ := journal.ParseKey(key)
		return commit > v.state.Checkpoint
	case schema.BucketRing:
		return true // it is read by name, and only while the head says that it is in use
	case schema.BucketAside:
		_, err := seal.Open(journal.AsideKind, key, value)
		return err == nil
	}
	return bucket == schema.BucketMeta // its values are read by name, so others do no harm
}

// checkListed checks that the index lists the item that a seal's key belongs to.
// It returns false if the key is not that of any item.
func (v *verifier) checkListed(kind item.Kind, key []byte) (isItem bool) {
	k, segment, ok := disk.ItemOf(kind, key)
	if !ok {
		return false
	}
	switch e, err := v.index.Get(k); {
	case err != nil:
	case e.Size == 0:
		v.noteAbout(k, Unlisted, "the file has a value, but the index says that it is absent")
	case segment >= seal.Segments(e.Size):
		v.noteAbout(k, Unlisted, "the file has a segment %d, beyond its end", segment)
	}
	return true
}
