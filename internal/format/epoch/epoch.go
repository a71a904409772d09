// Package epoch tells a world's own commits from others of the same number.
// Numbers repeat after a crash that lost unsynced commits, and in copies of a
// file. So each opening that commits does so under a new random epoch.
package epoch

import (
	"crypto/rand"
	"encoding/binary"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/wire"
)

// An Epoch is a run of commits made without closing the world.
type Epoch struct {
	ID    uint64
	First uint64 // its first commit
}

// A List is a world's epochs, oldest first. It is never empty and never changed.
type List []Epoch

// maxEpochs bounds what each opening rewrites. Older commits are forgotten, and
// then count as foreign.
const maxEpochs = 16384

// Extend returns h followed by a new epoch that starts at the commit first.
func (h List) Extend(first uint64) List {
	var id [8]byte
	_, _ = rand.Read(id[:]) // it cannot fail
	return append(slices.Clone(h[max(0, len(h)+1-maxEpochs):]), Epoch{binary.BigEndian.Uint64(id[:]), first})
}

// UpTo returns the epochs that began at or before a commit.
func (h List) UpTo(commit uint64) List {
	for len(h) > 0 && h[len(h)-1].First > commit {
		h = h[:len(h)-1]
	}
	return h
}

// EpochOf returns the id of the epoch that made a commit, or 0 if it is forgotten.
func (h List) EpochOf(commit uint64) uint64 {
	if h = h.UpTo(commit); len(h) == 0 {
		return 0
	}
	return h[len(h)-1].ID
}

// Has reports whether a commit of some epoch leads up to the commit head of h.
func (h List) Has(epoch, commit, head uint64) bool {
	return commit <= head && epoch != 0 && h.EpochOf(commit) == epoch
}

// Append appends the stored form of h.
func (h List) Append(dst []byte) []byte {
	for _, e := range h {
		dst = binary.AppendUvarint(binary.BigEndian.AppendUint64(dst, e.ID), e.First)
	}
	return dst
}

// Parse is the reverse of [List.Append].
func Parse(data []byte) (List, error) {
	var h List
	r := wire.NewReader(data)
	for r.Len() > 0 || len(h) == 0 {
		e := Epoch{r.Uint64(), r.Uvarint()}
		if len(h) > 0 && e.First <= h[len(h)-1].First {
			r.Fail()
		}
		h = append(h, e)
	}
	return h, r.Close("list of epochs")
}
