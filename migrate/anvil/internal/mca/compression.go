package mca

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// A compression is the type byte of a column in a region file.
type compression byte

const (
	gzipped      compression = 1
	zlibbed      compression = 2
	uncompressed compression = 3
	lz4Blocks    compression = 4
	customCodec  compression = 127

	external compression = 128 // added when the data is in an .mcc file
)

// decompress returns what data holds, which may be data itself.
func (c compression) decompress(data []byte) (out []byte, err error) {
	switch c {
	case gzipped:
		if out, err = gunzip(data); err != nil {
			return nil, fmt.Errorf("gzip data: %w", err)
		}
	case zlibbed:
		if out, err = inflate(data); err != nil {
			return nil, fmt.Errorf("zlib data: %w", err)
		}
	case uncompressed:
		return data, nil
	case lz4Blocks:
		if out, err = DecodeLZ4(data); err != nil {
			return nil, fmt.Errorf("LZ4 data: %w", err)
		}
	case customCodec:
		return nil, fmt.Errorf("compressed by a mod's own codec (type 127): %w", errors.ErrUnsupported)
	default:
		return nil, fmt.Errorf("unknown compression type %d", c)
	}
	return out, nil
}

// Gunzip decompresses the content of a .dat file.
func Gunzip(data []byte) ([]byte, error) { return gzipped.decompress(data) }

func gunzip(data []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	r.Multistream(false)
	return readDocument(r, len(data))
}

var zlibReaders sync.Pool

func inflate(data []byte) (out []byte, err error) {
	r, reused := zlibReaders.Get().(io.ReadCloser)
	if reused {
		err = r.(zlib.Resetter).Reset(bytes.NewReader(data), nil)
	} else {
		r, err = zlib.NewReader(bytes.NewReader(data))
	}
	if err != nil {
		return nil, err
	}
	defer zlibReaders.Put(r)
	return readDocument(r, len(data))
}

// readDocument reads a stream that declares no size, stopping at the limit.
func readDocument(r io.Reader, compressed int) ([]byte, error) {
	const usualRatio, largestGuess = 8, 128 << 10
	out := bytes.NewBuffer(make([]byte, 0, usualRatio*min(compressed, largestGuess)))
	n, err := out.ReadFrom(io.LimitReader(r, MaxDocumentBytes+1))
	if n > MaxDocumentBytes {
		return nil, errDocumentSize
	}
	return out.Bytes(), err
}
