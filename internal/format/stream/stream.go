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
}

func (h Header) append(dst []byte) []byte {
	base := uint64(0)
	if h.Incremental {
		base = h.Since + 1
	}
	dst = wire.AppendBytes(dst, h.World.Append(nil))
	return h.Epochs.Append(binary.AppendUvarint(binary.AppendUvarint(dst, h.Head), base))
}

func parseHeader(r *wire.Reader) (h Header, err error) {
	if h.World, err = disk.ParseHeader(r.Bytes()); err != nil {
		return h, err
	}
	h.Head = r.Uvarint()
	if base := r.Uvarint(); base > 0 {
		h.Incremental, h.Since = true, base-1
	}
	if h.Epochs, err = epoch.Parse(r.Rest()); err != nil {
		return h, err
	}
	// No world comes near the last commit number, and its next must not overflow.
	if h.Since > h.Head || h.Epochs[len(h.Epochs)-1].First > h.Head || h.Head>>62 != 0 {
		r.Fail()
	}
	return h, r.Close("header")
}
