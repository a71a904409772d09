package journal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// The ring's value is padding and then two equal halves. Each half is a marker and
// then groups, and each of those is a frame that starts on a page of its own:
//
//	| padding | marker | group | group  | ... | marker | group | group  | ... |
const (
	ringKey  = "ring"
	ringPage = 4096
	// ringPadding fills the page that holds bbolt's 32 bytes of headers and the key.
	ringPadding = ringPage - 32 - len(ringKey)

	frameHeaderBytes = 16 + 3*8 + 4
	frameSumBytes    = 4

	// MaxFrameBytes is the longest frame. A frame is written twice, and maybe a third
	// time when it is spilled, so a longer one would cost more than the sync it saves.
	MaxFrameBytes = 128 << 10
	// FrameAlignment divides a frame's offset in the file, whatever bbolt's page size.
	FrameAlignment = 512
)

// A ringID names one use of the ring, from its start until it is full.
type ringID struct {
	generation uint64 // random, and never 0
	bytes      uint32 // of both halves
}

// A RingGroup is a group as the ring holds it. Its Value is the one that the journal's
// bucket would have.
type RingGroup struct {
	seal.Value
	First      uint64
	World      [16]byte
	generation uint64
}

// isMarker reports whether g holds no commits, and only shows that the ring has
// reached its generation. That tells an empty ring from a stale one.
func (g RingGroup) isMarker() bool { return g.First == 0 }

func (g RingGroup) follows(commit uint64) error {
	if g.First != commit+1 {
		return atCommit(commit+1, errs.Corrupt("the write-ahead ring has later commits, but not this one"))
	}
	return nil
}

// frameBytes returns the room that the frame for a payload takes, in whole pages.
func frameBytes(payloadBytes int) int {
	return (frameHeaderBytes + payloadBytes + frameSumBytes + ringPage - 1) / ringPage * ringPage
}

// putFrame completes frame, in which g's payload is already in place.
func (g RingGroup) putFrame(frame []byte) {
	b := frame[:copy(frame, g.World[:])]
	for _, n := range [...]uint64{g.generation, g.First, g.Commit} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	b = binary.BigEndian.AppendUint32(b, uint32(len(g.Payload)))[:frameHeaderBytes+len(g.Payload)]
	b = binary.BigEndian.AppendUint32(b, seal.Sum(b))
	clear(frame[len(b):])
}

// parseFrame returns the frame at the start of data, if it is intact. The payload
// aliases data.
func parseFrame(data []byte) (g RingGroup, intact bool) {
	r := wire.NewReader(data[:min(len(data), MaxFrameBytes)])
	copy(g.World[:], r.Take(len(g.World)))
	g.Kind, g.generation, g.First, g.Commit = GroupKind, r.Uint64(), r.Uint64(), r.Uint64()
	g.Payload = r.Take(int(min(r.Uint32(), MaxFrameBytes)))
	sum := r.Uint32()
	return g, !r.Failed() && g.generation != 0 && sum == seal.Sum(data[:frameHeaderBytes+len(g.Payload)])
}

// frames yields the intact frames in data, which starts at a multiple of
// [FrameAlignment] in the file.
func frames(data []byte) iter.Seq[RingGroup] {
	return func(yield func(RingGroup) bool) {
		for len(data) > 0 {
			step := FrameAlignment
			if g, intact := parseFrame(data); intact {
				if step = frameBytes(len(g.Payload)); !yield(g) {
					return
				}
			}
			data = data[min(step, len(data)):]
		}
	}
}

// CarveRing yields the groups of any world and generation in part of a file, which
// starts at a multiple of [FrameAlignment]. Their payloads alias data.
func CarveRing(data []byte) iter.Seq[RingGroup] {
	return func(yield func(RingGroup) bool) {
		for g := range frames(data) {
			if !g.isMarker() && !yield(g) {
				return
			}
		}
	}
}

// Continues reports whether g is of the generation that h names, and comes after h.
func (h Head) Continues(g RingGroup) bool {
	return g.generation == h.ring.generation && g.Commit > h.Commit
}

// ReadRing returns the groups after h of which the ring has an intact copy, in order.
// There may be gaps among them. A ring that is missing or stale is ErrCorrupt.
func (h Head) ReadRing(r kv.Reader, world [16]byte) (groups []RingGroup, err error) {
	if h.ring == (ringID{}) {
		return nil, nil
	}
	value, err := r.Get(schema.BucketRing, []byte(ringKey))
	if err == nil && int64(len(value)) != int64(ringPadding)+int64(h.ring.bytes) {
		err = errs.Corrupt("it is missing, or has the wrong size")
	}
	if err != nil {
		return nil, fmt.Errorf("the write-ahead ring: %w", err)
	}
	current := false
	for g := range frames(value[ringPadding:]) {
		if g.World != world {
			continue
		}
		current = current || g.generation == h.ring.generation
		if h.Continues(g) {
			g.Payload = bytes.Clone(g.Payload)
			groups = append(groups, g)
		}
	}
	if !current {
		return nil, errs.Corrupt("the write-ahead ring is out of date, so commits after %d may be missing", h.Commit)
	}
	slices.SortStableFunc(groups, func(a, b RingGroup) int { return cmp.Compare(a.First, b.First) })
	return slices.CompactFunc(groups, func(a, b RingGroup) bool { return a.First == b.First }), nil
}

// CheckEnd returns ErrCorrupt if the ring shows that the journal does not end at last.
// That happens when the disk loses the batch that named a generation, and with it all
// the commits of that generation. A ring that cannot be read shows nothing.
func CheckEnd(r kv.Reader, world [16]byte, last uint64) error {
	value, _ := r.Get(schema.BucketRing, []byte(ringKey))
	half := (len(value) - ringPadding) / 2
	if half <= ringPage {
		return nil
	}
	// Every generation puts its first group just after the marker. One that starts at
	// last+1 shows nothing, as it may be a commit whose outcome was unknown.
	for _, start := range [...]int{ringPadding, ringPadding + half} {
		if g, intact := parseFrame(value[start+ringPage:]); intact && g.World == world && g.First > last+1 {
			return errs.Corrupt("the journal ends at commit %d, but the write-ahead ring has commit %d", last, g.First)
		}
	}
	return nil
}
