package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

const (
	headKey    = "head"
	epochsKind = 'h'
)

// A Head is the end of a journal. It is stored so that a lost end is noticed.
type Head struct {
	Commit uint64
	Epochs epoch.List // that lead to it
	ring   ringID     // which may hold later commits; zero if no ring is in use
}

func (h Head) put(b *kv.Batch) {
	payload := binary.BigEndian.AppendUint64(nil, h.Epochs.EpochOf(h.Commit))
	if h.ring != (ringID{}) {
		payload = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(payload, h.ring.generation), h.ring.bytes)
	}
	disk.PutMeta(b, headKey, h.Commit, payload)
}

// PutHead records the last commit of a world that uses no ring.
func PutHead(b *kv.Batch, commit uint64, epochs epoch.List) {
	Head{Commit: commit, Epochs: epochs}.put(b)
}

// PutEpochs records the list of epochs. It goes with the first commit of each epoch.
func PutEpochs(b *kv.Batch, h epoch.List) {
	seal.Put(b, schema.BucketCatalog, []byte(disk.EpochsPrefix), seal.Value{Kind: epochsKind, Commit: h[len(h)-1].First, Payload: h.Append(nil)})
}

// ReadHead returns the stored head. The ring may hold commits after it.
func ReadHead(r kv.Reader) (Head, error) {
	h, epochID, err := readHead(r)
	if err != nil {
		return Head{}, err
	}
	stored, err := seal.Get(r, schema.BucketCatalog, epochsKind, []byte(disk.EpochsPrefix))
	if err != nil {
		return Head{}, fmt.Errorf("epochs: %w", err)
	}
	if h.Epochs, err = epoch.Parse(stored.Payload); err != nil {
		return Head{}, err
	}
	if last := h.Epochs[len(h.Epochs)-1]; last.First > h.Commit || last.ID != epochID {
		return Head{}, errs.Corrupt("the epochs do not lead to commit %d", h.Commit)
	}
	return h, nil
}

// ReadBareHead is [ReadHead] without the epochs, which may be damaged.
func ReadBareHead(r kv.Reader) (Head, error) {
	h, _, err := readHead(r)
	return h, err
}

func readHead(r kv.Reader) (h Head, epochID uint64, err error) {
	v, err := disk.GetMeta(r, headKey)
	if err != nil {
		return h, 0, err
	}
	payload := wire.NewReader(v.Payload)
	if h.Commit, epochID = v.Commit, payload.Uint64(); payload.Len() > 0 {
		h.ring = ringID{payload.Uint64(), payload.Uint32()}
	}
	return h, epochID, payload.Close("the journal's head")
}
