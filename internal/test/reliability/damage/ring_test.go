package damage

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/voxeldb/voxeldb/internal/test/reliability/workload"
	"github.com/voxeldb/voxeldb/schema"
)

// ringFrames is the role of the pages of the write-ahead ring that hold commits.
const ringFrames = "ring frame"

// generation returns the generation of the ring that the head names, or nil.
func (m image) generation() []byte {
	const withRing = 8 + 8 + 4 // the length of such a head's payload
	for _, v := range m.values[schema.BucketMeta] {
		if string(v.key) == "head" && len(v.data) > withRing+4 {
			return v.data[len(v.data)-4-withRing+8:][:8]
		}
	}
	return nil
}

// findFrames records the first half's frames in order, each followed by its copy.
func (m image) findFrames() {
	const generationAt, firstCommitAt, lengthAt, frameHeader = 16, 24, 40, 44
	generation := m.generation()
	if generation == nil || len(m.values[schema.BucketRing]) == 0 {
		return
	}
	ring := m.values[schema.BucketRing][0]
	start := ring.start + len(ring.key) + len(ring.data) - workload.RingBytes
	for at := start; at < start+workload.RingBytes/2; at += pageSize {
		if frame := m.data[at:]; bytes.HasPrefix(frame[generationAt:], generation) && binary.BigEndian.Uint64(frame[firstCommitAt:]) != 0 {
			size := (frameHeader + int(binary.BigEndian.Uint32(frame[lengthAt:])) + 4 + pageSize - 1) / pageSize * pageSize
			m.pages[ringFrames] = append(m.pages[ringFrames], span{at, size, frameHeader}, span{at + workload.RingBytes/2, size, frameHeader})
		}
	}
}

// zeroBothCopies destroys a commit in the ring, other than the last.
func (d *damager) zeroBothCopies() {
	copies := slices.Collect(slices.Chunk(d.pages[ringFrames], 2))
	if len(copies) < 2 {
		d.zeroPage()
		return
	}
	for _, s := range pick(d.Rand, copies[:len(copies)-1]) {
		clear(d.file[s.start:][:pageSize])
	}
	d.record("zeroed copies", ringFrames, "")
}

// spareLastFrame restores one copy of the ring's last commit if several harms have hit
// both, since no check can tell that from a commit that was never made.
func (d *damager) spareLastFrame() {
	frames := d.pages[ringFrames]
	harmed := func(s span) bool { return !bytes.Equal(d.file[s.start:][:s.size], d.data[s.start:][:s.size]) }
	if n := len(frames); n > 0 && len(d.harms) > 1 && harmed(frames[n-2]) && harmed(frames[n-1]) {
		s := frames[n-1]
		copy(d.file[s.start:], d.data[s.start:][:s.size])
	}
}
