package stream

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"io"

	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
)

// A Writer writes one backup. A stream that is not finished cannot be restored.
type Writer struct {
	out     *bufio.Writer // keeps its first error
	digest  hash.Hash
	written int64
	body    []byte
}

// NewWriter starts a backup.
func NewWriter(dst io.Writer, h Header) *Writer {
	w := &Writer{out: bufio.NewWriterSize(dst, 64<<10), digest: sha256.New()}
	_ = w.write([]byte(magic))
	_ = w.block(headerBlock, h.append(binary.BigEndian.AppendUint32(nil, uint32(h.World.Version))))
	return w
}

func (w *Writer) write(b []byte) error {
	w.digest.Write(b)
	n, err := w.out.Write(b)
	w.written += int64(n)
	return err
}

func (w *Writer) block(kind byte, body []byte) error {
	head := binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(body)))
	_ = w.write(binary.BigEndian.AppendUint32(head, seal.Sum(head)))
	_ = w.write(body)
	return w.write(binary.BigEndian.AppendUint32(nil, seal.Sum(body)))
}

// Item adds an item, or its deletion. Keys must rise.
func (w *Writer) Item(it item.Stored) error {
	w.body = append(binary.AppendUvarint(wire.AppendBytes(w.body[:0], it.Key.Append(nil)), it.Commit), it.Payload...)
	return w.block(itemBlock, w.body)
}

// Finish ends the backup, and returns its size.
func (w *Writer) Finish(horizon uint64) (int64, error) {
	_ = w.block(trailerBlock, w.digest.Sum(binary.BigEndian.AppendUint64(nil, horizon)))
	_ = w.write([]byte(endMagic))
	return w.written, w.out.Flush()
}
