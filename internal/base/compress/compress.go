// Package compress compresses bytes with zstd and prefixes their original length, so
// that decompression is bounded and its result is checked.
package compress

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
)

// A Level trades speed for size. It does not affect unpacking.
type Level uint8

// The levels.
const (
	Fast  Level = iota // for a running world
	Small              // for compaction: each encoder takes tens of megabytes
)

const (
	// A larger window costs each encoder megabytes and gains nothing on chunks.
	window = 128 << 10
	// Inputs shorter than this cannot shrink by more than a zstd header adds.
	minInput = 24
	// A zstd block of four bytes yields at most 128 KiB.
	maxRatio = 32 << 10
)

// The encoders and the decoder each keep a fixed pool of states, and callers beyond
// [parallel.Workers] wait for one. By default zstd would keep one for each core.
var encoders = [...]func() *zstd.Encoder{
	Fast:  encoder(zstd.SpeedFastest),
	Small: encoder(zstd.SpeedBestCompression),
}

func encoder(level zstd.EncoderLevel) func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithWindowSize(window),
			zstd.WithEncoderConcurrency(parallel.Workers()), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true)))
	})
}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(parallel.Workers()), zstd.WithDecodeAllCapLimit(true)))
})

// must is for constructors whose options are constant.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Pack appends to dst the uvarint len(raw)<<1|z and then raw, as a zstd frame
// (z = 1) if that is shorter and as it is (z = 0) if not.
func Pack(dst, raw []byte, level Level) []byte {
	start, header := len(dst), uint64(len(raw))<<1
	if len(raw) >= minInput {
		dst = binary.AppendUvarint(dst, header|1)
		body := len(dst)
		if dst = encoders[level]().EncodeAll(raw, dst); len(dst)-body < len(raw) {
			return dst
		}
	}
	return PackPlain(dst[:start], raw)
}

// PackPlain is [Pack] for data too short to repay compressing.
func PackPlain(dst, raw []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(raw))<<1), raw...)
}

// Unpack returns what was packed, in buf if it has room. The result never
// aliases packed. More than limit bytes is an ErrCorrupt.
func Unpack(buf, packed []byte, limit int) ([]byte, error) {
	header, n := binary.Uvarint(packed)
	if n <= 0 || header>>1 > uint64(limit) || header>>1 > uint64(len(packed))*maxRatio {
		return nil, errs.Corrupt("bad length of compressed data")
	}
	size, body := int(header>>1), packed[n:]
	if header&1 == 0 {
		buf = append(buf[:0], body...)
	} else {
		// The decoder is faster when it may write a little past the end.
		const slack = 16
		var err error
		if buf, err = decoder().DecodeAll(body, slices.Grow(buf[:0], size+slack)); err != nil {
			return nil, errs.Corrupt("zstd: %w", err)
		}
	}
	if len(buf) != size {
		return nil, errs.Corrupt("compressed data holds %d bytes, not %d", len(buf), size)
	}
	return buf, nil
}
