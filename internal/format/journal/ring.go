package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// A ring is a [Journal] that puts a write-ahead ring in front of a plain one.
//
// The ring is one large value, which is overwritten in place. So a group costs one
// sync and no transaction, and does not wait for a checkpoint. The commits of the
// journal are those in the bucket, up to the stored head, and then those in the ring.
//
// Each group is written to both halves of the ring, on pages that no acknowledged
// group uses. A power cut can therefore tear only the last group, and damage to one
// place leaves a copy, so that it is never taken for such a tear.
//
// A group that the ring cannot take is spilled: one batch moves the ring's groups to
// the bucket, and adds the new one. If the ring was full, the batch also names a new
// generation, which makes all that is in the ring obsolete.
type ring struct {
	world [16]byte
	size  int // of both halves; 0 if the ring is only to be emptied

	// These fields belong to whoever appends. Settle changes them too, but Append
	// waits for it.
	value  kv.Value    // nil until it has been found
	image  []byte      // what a half holds
	next   int         // the offset in a half of the first unused page
	groups []RingGroup // written since the last spill; their payloads are parts of image

	settled atomic.Bool

	// mu is held through each batch that stores the head. It is needed to use bucket
	// and to change id, but not to append to the ring.
	mu     sync.Mutex
	bucket plain
	id     ringID // as it is in the stored head
}

// newRing returns the journal of a world whose stored head names id, and is followed by groups.
func newRing(c Config, bucket plain, id ringID, groups []RingGroup) *ring {
	r := &ring{world: c.World, size: c.RingBytes, groups: groups, bucket: bucket, id: id}
	r.settled.Store(id == ringID{})
	return r
}

func (r *ring) Replay(checkpoint uint64, fn func(uint64, Record) error) error {
	if err := r.bucket.Replay(checkpoint, fn); err != nil {
		return err
	}
	for _, g := range r.groups {
		if err := replayGroup(g.Value, g.First, fn); err != nil {
			return err
		}
	}
	return nil
}

// Settle retires a ring that another process left in use. If that process saw a sync
// fail, the page cache and the disk may disagree on what the ring holds.
func (r *ring) Settle() error {
	if r.settled.Load() {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.settled.Load() {
		return nil
	}
	err := r.retire()
	r.settled.Store(err == nil)
	return err
}

// Finish retires the ring, so that nothing in a closed world depends on it.
func (r *ring) Finish() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.retire()
}

// retire moves the ring's groups to the bucket, and stores a head that names no ring.
func (r *ring) retire() error {
	if r.id == (ringID{}) {
		return nil
	}
	b, head := r.moveGroups()
	PutHead(&b, head, r.bucket.epochs)
	if err := r.bucket.store.Apply(b); err != nil {
		return err
	}
	r.bucket.head, r.id, r.groups = head, ringID{}, nil
	return nil
}

// moveGroups returns the writes that put the ring's groups in the bucket, and the last
// commit. It leaves out those that a checkpoint has stored. Groups are not merged,
// because a checkpoint that is running will drop the journal at the end of one.
func (r *ring) moveGroups() (b kv.Batch, head uint64) {
	head = r.bucket.head
	for _, g := range r.groups {
		if g.First > r.bucket.head {
			seal.Put(&b, schema.BucketJournal, commitKey(g.First), g.Value)
			head = g.Commit
		}
	}
	return b, head
}

// Drop drops groups from the ring by moving the stored head past them.
func (r *ring) Drop(through uint64, apply func(kv.Batch) error) error {
	if err := r.Settle(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.bucket.Drop(through, func(b kv.Batch) error {
		head := Head{max(through, r.bucket.head), r.bucket.epochs, r.id}
		head.put(&b)
		if err := apply(b); err != nil {
			return err
		}
		r.bucket.head = head.Commit
		return nil
	})
}

func (r *ring) Append(g Group) error {
	if err := r.Settle(); err != nil {
		return err
	}
	if r.size == 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.bucket.Append(g)
	}
	// The longest frame fits in an empty ring, so only a ring with groups counts as full.
	size, longest := frameBytes(payloadBytes(g.Records)), min(MaxFrameBytes, r.size/4)
	// An epoch's first group starts a generation, and so is stored along with the epoch.
	if r.id == (ringID{}) || r.next+min(size, longest) > r.size/2 {
		return r.restart(g)
	}
	if size > longest || g.Needs > r.bucket.store.Version() {
		return r.spill(nil, g, r.id)
	}
	return r.write(g, r.image[r.next:r.next+size])
}

// spill appends the ring's groups and then g to the bucket, atomically with the
// writes in also, and makes the head name id.
func (r *ring) spill(also kv.Batch, g Group, id ringID) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	b, _ := r.moveGroups()
	g.Needs = max(g.Needs, disk.RingVersion)
	if err := r.bucket.appendWith(append(b, also...), g, id); err != nil {
		return err
	}
	r.id, r.groups = id, r.groups[:0]
	return nil
}

// restart spills g, and starts a new generation. It makes the ring if need be.
func (r *ring) restart(g Group) error {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it cannot fail
	id := ringID{max(1, binary.BigEndian.Uint64(random[:])), uint32(r.size)}
	if r.image == nil {
		r.image = make([]byte, r.size/2)
	}
	// The marker must be on disk before the head names its generation. It replaces that
	// of a full ring, whose groups show as well that it is not stale.
	marker := r.image[:ringPage]
	RingGroup{World: r.world, generation: id.generation}.putFrame(marker)

	var b kv.Batch
	switch found, err := r.find(); {
	case err != nil:
		return err
	case !found:
		r.create(&b, marker)
	default:
		if _, err := r.overwrite(marker, 0); err != nil {
			return err
		}
	}
	if err := r.spill(b, g, id); err != nil {
		return err
	}
	r.next = ringPage
	return nil
}

// find looks for a ring of the right size in the store, unless it has been found.
func (r *ring) find() (found bool, err error) {
	if r.value != nil {
		return true, nil
	}
	store, ok := r.bucket.store.Store.(kv.Overwriter)
	if !ok {
		return false, fmt.Errorf("a write-ahead ring in this storage engine: %w", errors.ErrUnsupported)
	}
	value, err := store.OpenValue(schema.BucketRing, []byte(ringKey))
	if err == nil && value != nil && value.Size() == int64(ringPadding+r.size) {
		r.value = value
	}
	return r.value != nil, err
}

// create adds to b the writes that make a ring, in place of whatever its bucket holds.
func (r *ring) create(b *kv.Batch, marker []byte) {
	value := make([]byte, ringPadding+r.size)
	for _, offset := range r.copies(0) {
		copy(value[offset:], marker)
	}
	b.DeleteRange(schema.BucketRing, nil, bytes.Repeat([]byte{0xFF}, 1+len(ringKey)))
	b.Put(schema.BucketRing, []byte(ringKey), value)
}

// copies returns the two places in the value for an offset in a half.
func (r *ring) copies(offset int) [2]int64 {
	return [2]int64{int64(ringPadding + offset), int64(ringPadding + r.size/2 + offset)}
}

// write adds g to the ring, by way of frame, which is its place in the image.
func (r *ring) write(g Group, frame []byte) error {
	if found, err := r.find(); !found {
		return cmp.Or(err, errs.Corrupt("the write-ahead ring is missing"))
	}
	payload := appendPayload(frame[frameHeaderBytes:frameHeaderBytes], g.Records)
	group := RingGroup{seal.Value{Kind: GroupKind, Commit: g.last(), Payload: payload}, g.First, r.world, r.id.generation}
	group.putFrame(frame)
	if written, err := r.overwrite(frame, r.next); err != nil {
		if !r.erase(len(frame), written) {
			return fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, err)
		}
		return err
	}
	r.groups, r.next = append(r.groups, group), r.next+len(frame)
	return nil
}

// overwrite writes frame to both halves and syncs. It returns how many of the writes succeeded.
func (r *ring) overwrite(frame []byte, offset int) (written int, err error) {
	for _, at := range r.copies(offset) {
		if _, err := r.value.WriteAt(frame, at); err != nil {
			return written, err
		}
		written++
	}
	return written, r.value.Sync()
}

// erase undoes an overwrite at r.next that failed after that many writes. It reports
// whether it is certain that no intact copy of the frame can be found again.
func (r *ring) erase(size, written int) bool {
	copies, buffer := r.copies(r.next), make([]byte, size)
	if written < len(copies) {
		// The write that failed may have stored enough. Usually it has not, and then
		// its place is left alone, since a full disk would refuse that write too.
		_, err := r.value.ReadAt(buffer, copies[written])
		if g, intact := parseFrame(buffer); err != nil || intact && g.generation == r.id.generation {
			written++
		}
		clear(buffer)
	}
	for _, at := range copies[:written] {
		if _, err := r.value.WriteAt(buffer, at); err != nil {
			return false
		}
	}
	return written == 0 || r.value.Sync() == nil
}
