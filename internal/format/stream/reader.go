package stream

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/schema"
)

// A Reader reads one backup.
type Reader struct {
	Header
	Horizon uint64 // known once Items has ended
	Offset  int64  // how much has been read

	in     *bufio.Reader
	digest hash.Hash

	last  item.Stored // the last item that was read
	ahead bool        // Items has yet to yield last
	ended bool        // the trailer has been read, or err is set
	err   error
}

// Starts reports whether a file that begins with these bytes is meant to be a backup.
func Starts(first []byte) bool {
	const telling = 4
	return len(first) > 0 && (strings.HasPrefix(magic, string(first[:min(len(first), telling)])) ||
		len(first) >= len(magic) && string(first[telling:len(magic)]) == magic[telling:])
}

// NewReader reads the header of a backup.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{in: bufio.NewReader(src), digest: sha256.New()}
	if first, err := r.in.Peek(len(magic)); err != nil && err != io.EOF {
		return nil, err
	} else if len(first) > 0 && !Starts(first) {
		return nil, errs.ErrNotBackup
	}
	start, err := r.take(len(magic))
	if err != nil {
		return nil, err
	}
	kind, body, err := r.block()
	if err != nil {
		return nil, err
	}
	header := wire.NewReader(body)
	version := header.Uint32()
	switch {
	case string(start) != magic || kind != headerBlock || version == 0:
		return nil, r.altered()
	case version > schema.FormatVersion:
		return nil, errs.NewerFormat(version, schema.FormatVersion)
	}
	r.Header, err = parseHeader(header, disk.Version(version))
	return r, err
}

func (r *Reader) altered() error {
	return errs.Corrupt("the backup was altered: checksum mismatch before byte %d", r.Offset)
}

func truncated(size int64) error {
	return errs.Corrupt("the backup is truncated: it breaks off after %d bytes", size)
}

// take reads n bytes, allocating no more than arrive.
func (r *Reader) take(n int) ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, min(n, 1<<20)+bytes.MinRead))
	read, err := io.CopyN(buf, r.in, int64(n))
	r.Offset += read
	r.digest.Write(buf.Bytes())
	if errors.Is(err, io.EOF) {
		err = truncated(r.Offset)
	}
	return buf.Bytes(), err
}

// checked reads n bytes and their checksum.
func (r *Reader) checked(n int) ([]byte, error) {
	b, err := r.take(n + sumBytes)
	if err != nil {
		return nil, err
	}
	if seal.Sum(b[:n]) != binary.BigEndian.Uint32(b[n:]) {
		return nil, r.altered()
	}
	return b[:n], nil
}

func (r *Reader) block() (kind byte, body []byte, err error) {
	head, err := r.checked(blockHead - sumBytes)
	if err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > maxBlock {
		return 0, nil, r.altered()
	}
	body, err = r.checked(int(size))
	return head[0], body, err
}

// First returns the first item, or the zero one if there is none. It may be
// called before Items, which still yields that item.
func (r *Reader) First() (item.Stored, error) {
	if r.readAhead(); r.ahead {
		return r.last, nil
	}
	return item.Stored{}, r.err
}

// Items yields the items, once. Only its ending without an error shows that
// they were all of the backup.
func (r *Reader) Items() iter.Seq2[item.Stored, error] {
	return func(yield func(item.Stored, error) bool) {
		for r.readAhead(); r.ahead; r.readAhead() {
			if r.ahead = false; !yield(r.last, nil) {
				return
			}
		}
		if r.err != nil {
			yield(r.last, r.err)
		}
	}
}

// readAhead reads the next item or the trailer, unless it already has.
func (r *Reader) readAhead() {
	if r.ahead || r.ended {
		return
	}
	sum := r.digest.Sum(nil)
	kind, body, err := r.block()
	if err == nil && kind == trailerBlock {
		err = r.finish(body, sum)
	} else if err == nil {
		r.last, err = r.parseItem(kind, body, r.last.Key)
	}
	r.ended, r.err = err != nil || kind == trailerBlock, err
	r.ahead = !r.ended
}

func (r *Reader) parseItem(kind byte, body []byte, previous item.Key) (item.Stored, error) {
	fields := wire.NewReader(body)
	key, ok := item.ParseKey(fields.Bytes())
	it := item.Stored{Key: key, Commit: fields.Uvarint()}
	if fields.Len() > 0 {
		it.Payload = fields.Rest()
	}
	if kind != itemBlock || !ok || key.Compare(previous) <= 0 || it.Commit <= r.Since || it.Commit > r.Head {
		return it, errs.Corrupt("the backup was altered: an item before byte %d is out of place", r.Offset)
	}
	if err := r.World.Version.Check(key); err != nil {
		return it, fmt.Errorf("the backup was altered: %w", err)
	}
	return it, nil
}

func (r *Reader) finish(body, sum []byte) error {
	end, err := r.take(len(endMagic))
	if err != nil {
		return err
	}
	fields := wire.NewReader(body)
	if r.Horizon = fields.Uint64(); !bytes.Equal(fields.Rest(), sum) || string(end) != endMagic || r.Horizon > r.Head {
		return r.altered()
	}
	switch _, err := r.in.ReadByte(); err {
	case io.EOF:
		return nil
	case nil:
		return errs.Corrupt("the backup was altered: more follows its end at byte %d", r.Offset)
	default:
		return fmt.Errorf("after byte %d: %w", r.Offset, err)
	}
}

// CheckEnd checks that a file of the given size ends as a finished backup does.
func CheckEnd(f io.ReaderAt, size int64) error {
	r := &Reader{in: bufio.NewReader(io.NewSectionReader(f, max(0, size-int64(trailerBytes)), size)), digest: sha256.New()}
	kind, _, err := r.block()
	if errors.Is(err, errs.ErrCorrupt) || err == nil && kind != trailerBlock {
		return truncated(size)
	}
	return err
}
