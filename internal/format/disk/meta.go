package disk

import (
	"crypto/rand"
	"encoding/binary"
	"fmt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

const (
	// MetaKind marks a stored value as one of the meta bucket.
	MetaKind = 'm'

	formatKey = "voxeldb"
	worldKey  = "world"
	stateKey  = "state"
)

// PutMeta adds a small value to the meta bucket.
func PutMeta(b *kv.Batch, key string, commit uint64, payload []byte) {
	b.Put(schema.BucketMeta, []byte(key), seal.Value{Kind: MetaKind, Commit: commit, Payload: payload}.Append(nil, []byte(key)))
}

// GetMeta returns what [PutMeta] stored. The payload dies with r.
func GetMeta(r kv.Reader, key string) (seal.Value, error) {
	name := []byte(key)
	data, err := r.Get(schema.BucketMeta, name)
	if err != nil {
		return seal.Value{}, err
	}
	v, err := seal.Open(MetaKind, name, data)
	if err != nil {
		return seal.Value{}, fmt.Errorf("meta %q: %w", key, err)
	}
	return v, nil
}

// A Header says which world a file or a backup holds, and in what format.
type Header struct {
	Version Version      // may rise; the other fields never change
	ID      [16]byte     // random; copies share it
	Shape   schema.Shape // of the main dimension
}

// NewHeader returns the header of a new world.
func NewHeader(shape schema.Shape) Header {
	h := Header{Version: FirstVersion, Shape: shape}
	_, _ = rand.Read(h.ID[:]) // it cannot fail
	return h
}

// Append appends the stored form of h, which leaves out the version.
func (h Header) Append(dst []byte) []byte {
	return item.AppendShape(append(dst, h.ID[:]...), h.Shape)
}

// ParseHeader is the reverse of [Header.Append].
func ParseHeader(data []byte) (Header, error) {
	var h Header
	r := wire.NewReader(data)
	copy(h.ID[:], r.Take(len(h.ID)))
	h.Shape = item.ReadShape(r)
	return h, r.Close("world header")
}

// Format adds to b the writes that make an empty store a world with no items.
func Format(b *kv.Batch, h Header) {
	h.Version.put(b)
	PutMeta(b, worldKey, 0, h.Append(nil))
	State{}.put(b)
}

// ReadVersion returns the format version of a world, or ErrNotWorld.
func ReadVersion(r kv.Reader) (uint32, error) {
	v, err := GetMeta(r, formatKey)
	if err != nil {
		if foreign(r) {
			return 0, fmt.Errorf("%w: it is another program's bbolt database", errs.ErrNotWorld)
		}
		return 0, err
	}
	payload := wire.NewReader(v.Payload)
	version := payload.Uint32()
	if version == 0 {
		payload.Fail()
	}
	return version, payload.Close("format version")
}

// foreign reports whether a store is readable and has no sign of being a world.
func foreign(r kv.Reader) bool {
	if data, err := r.Get(schema.BucketMeta, []byte(formatKey)); err != nil || data != nil {
		return false
	}
	if _, err := GetMeta(r, worldKey); err == nil {
		return false
	}
	// Damage may have hidden the meta bucket itself.
	data, err := r.Get(schema.BucketCatalog, []byte(EpochsPrefix+"\x00\x00"))
	if err != nil || data != nil {
		return false
	}
	// One bad sector can take the names of both.
	for _, bucket := range []string{schema.BucketIndex, schema.BucketJournal, schema.BucketRecords, schema.BucketRegions} {
		sealed := false
		_ = r.Scan(bucket, nil, func(key, value []byte) bool { // another program's may be anything
			for range Parts(key, value) {
				sealed = true
			}
			return false
		})
		if sealed {
			return false
		}
	}
	return true
}

// EpochsPrefix is where the catalog keeps the list of epochs, which every world has.
const EpochsPrefix = "history"

// ReadHeader checks that r is a world in a format that this package reads.
func ReadHeader(r kv.Reader) (Header, error) {
	version, err := ReadVersion(r)
	if err != nil {
		return Header{}, err
	}
	if version > schema.FormatVersion {
		return Header{}, errs.NewerFormat(version, schema.FormatVersion)
	}
	h, err := ReadAnyHeader(r)
	h.Version = Version(version)
	return h, err
}

// ReadAnyHeader is [ReadHeader] without the version.
func ReadAnyHeader(r kv.Reader) (Header, error) {
	v, err := GetMeta(r, worldKey)
	if err != nil {
		return Header{}, err
	}
	return ParseHeader(v.Payload)
}

// A State is how far the stored items have come.
type State struct {
	// Checkpoint is the commit up to which every change is in the stored items.
	// Some may be newer.
	Checkpoint uint64
	// Horizon is the commit up to which deletions may have been forgotten.
	Horizon uint64
	Index   index.Root
}

func (s *State) numbers() [6]*uint64 {
	return [...]*uint64{&s.Horizon, &s.Index.Node, &s.Index.Commit, &s.Index.LastNode, &s.Index.Items, &s.Index.Tombstones}
}

func (s State) put(b *kv.Batch) {
	var payload []byte
	for _, n := range s.numbers() {
		payload = binary.AppendUvarint(payload, *n)
	}
	PutMeta(b, stateKey, s.Checkpoint, binary.BigEndian.AppendUint32(payload, s.Index.Sum))
}

// ReadState returns the state of the world in r.
func ReadState(r kv.Reader) (State, error) {
	v, err := GetMeta(r, stateKey)
	if err != nil {
		return State{}, err
	}
	s, payload := State{Checkpoint: v.Commit}, wire.NewReader(v.Payload)
	for _, n := range s.numbers() {
		*n = payload.Uvarint()
	}
	s.Index.Sum = payload.Uint32()
	return s, payload.Close("world state")
}
