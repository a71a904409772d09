// Package stream writes and reads backups: the items of one commit of a world,
// or those that changed since an earlier one. docs/format.md has the layout.
package stream

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/epoch"
)

const (
	magic    = "voxeldb backup\n\x00"
	endMagic = "\x00end\n"

	// The types of block.
	headerBlock  = 'h'
	itemBlock    = 'i'
	trailerBlock = 't'

	blockHead = 1 + 4 + 4 // type, length, and their checksum
	sumBytes  = 4
	// trailerBytes is fixed, so that the end of a file can be checked on its own.
	trailerBytes = blockHead + 8 + sha256.Size + sumBytes + len(endMagic)
	// maxBlock is above the largest item.
	maxBlock = 257 << 20
)

// A Header says what a backup holds.
type Header struct {
	World  disk.Header
	Epochs epoch.List // up to Head
	Head   uint64
	// An incremental backup has what changed after the commit Since, and no more.
	Incremental bool
	Since       uint64

	// HistoryOmitted is set if the world has a history that the backup leaves out.
	HistoryOmitted bool
	// HistoryStart is 0 unless the backup has history. Items of the history that are
	// older than this commit are no part of it.
	HistoryStart uint64
}

func (h Header) append(dst []byte) []byte {
	base := uint64(0)
	if h.Incremental {
		base = h.Since + 1
	}
	dst = wire.AppendBytes(dst, h.World.Append(nil))
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, h.Head), base)
	if h.World.Version >= disk.HistoryVersion {
		dst = binary.AppendUvarint(dst, h.history())
	}
	return h.Epochs.Append(dst)
}

// historyOmitted is the stored form of HistoryOmitted. HistoryStart is stored above it.
const historyOmitted = 1

func (h Header) history() uint64 {
	switch {
	case h.HistoryOmitted:
		return historyOmitted
	case h.HistoryStart > 0:
		return historyOmitted + h.HistoryStart
	}
	return 0
}

func parseHeader(r *wire.Reader, version disk.Version) (h Header, err error) {
	if h.World, err = disk.ParseHeader(r.Bytes()); err != nil {
		return h, err
	}
	h.World.Version, h.Head = version, r.Uvarint()
	if base := r.Uvarint(); base > 0 {
		h.Incremental, h.Since = true, base-1
	}
	if version >= disk.HistoryVersion {
		history := r.Uvarint()
		h.HistoryOmitted, h.HistoryStart = history == historyOmitted, max(history, historyOmitted)-historyOmitted
	}
	if h.Epochs, err = epoch.Parse(r.Rest()); err != nil {
		return h, err
	}
	// No world comes near the last commit number, and its next must not overflow.
	if max(h.Since, h.HistoryStart) > h.Head || h.Epochs[len(h.Epochs)-1].First > h.Head || h.Head>>62 != 0 {
		r.Fail()
	}
	return h, r.Close("header")
}
