package mca

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// The block stream of lz4-java, which is not the LZ4 frame format.
const (
	lz4Magic       = "LZ4Block"
	lz4HeaderBytes = len(lz4Magic) + 13
	lz4Stored      = 1
	lz4Compressed  = 2
	lz4MaxRatio    = 255
)

// DecodeLZ4 returns what such a stream holds.
func DecodeLZ4(data []byte) (out []byte, err error) {
	for block := 0; ; block++ {
		if len(data) < lz4HeaderBytes {
			return nil, fmt.Errorf("block %d: %w", block, io.ErrUnexpectedEOF)
		}
		header, found := bytes.CutPrefix(data[:lz4HeaderBytes], []byte(lz4Magic))
		if !found {
			return nil, fmt.Errorf("block %d does not start with %q", block, lz4Magic)
		}
		data = data[lz4HeaderBytes:]
		stored, size := int64(binary.LittleEndian.Uint32(header[1:])), int64(binary.LittleEndian.Uint32(header[5:]))
		switch {
		case stored == 0 && size == 0:
			return out, nil
		case size > int64(MaxDocumentBytes-len(out)):
			return nil, errDocumentSize
		case stored > int64(len(data)):
			return nil, fmt.Errorf("block %d: %w", block, io.ErrUnexpectedEOF)
		case size > stored*lz4MaxRatio:
			return nil, fmt.Errorf("block %d: %d bytes cannot hold %d", block, stored, size)
		}
		start := len(out)
		out = slices.Grow(out, int(size))[:start+int(size)]
		if err := decodeLZ4Block(out[start:], data[:stored], header[0]>>4, binary.LittleEndian.Uint32(header[9:])); err != nil {
			return nil, fmt.Errorf("block %d: %w", block, err)
		}
		data = data[stored:]
	}
}

func decodeLZ4Block(dst, src []byte, method byte, checksum uint32) (err error) {
	n := len(src)
	switch method {
	case lz4Stored:
		copy(dst, src)
	case lz4Compressed:
		n, err = lz4.UncompressBlock(src, dst)
	default:
		err = fmt.Errorf("unknown method %d", method)
	}
	switch {
	case err != nil:
		return err
	case n != len(dst):
		return fmt.Errorf("it holds %d bytes, not %d", n, len(dst))
	case LZ4Checksum(dst) != checksum:
		return errors.New("checksum mismatch")
	}
	return nil
}

// LZ4Checksum is the low 28 bits of XXH32 under lz4-java's seed.
func LZ4Checksum(data []byte) uint32 {
	const p1, p2, p3, p4, p5 = 2654435761, 2246822519, 3266489917, 668265263, 374761393
	seed, size := uint32(0x9747b28c), uint32(len(data))
	h := seed + p5
	if len(data) >= 16 {
		lanes := [4]uint32{seed + p1 + p2, seed + p2, seed, seed - p1}
		for ; len(data) >= 16; data = data[16:] {
			for i := range lanes {
				lanes[i] = bits.RotateLeft32(lanes[i]+binary.LittleEndian.Uint32(data[4*i:])*p2, 13) * p1
			}
		}
		h = bits.RotateLeft32(lanes[0], 1) + bits.RotateLeft32(lanes[1], 7) +
			bits.RotateLeft32(lanes[2], 12) + bits.RotateLeft32(lanes[3], 18)
	}
	for h += size; len(data) >= 4; data = data[4:] {
		h = bits.RotateLeft32(h+binary.LittleEndian.Uint32(data)*p3, 17) * p4
	}
	for _, b := range data {
		h = bits.RotateLeft32(h+uint32(b)*p5, 11) * p1
	}
	h = (h ^ h>>15) * p2
	h = (h ^ h>>13) * p3
	return (h ^ h>>16) & (1<<28 - 1)
}
