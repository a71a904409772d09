package repair

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/blob"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
)

// strays are the intact seals of a file that its tree does not lead to: in pages
// that damage has cut off, and in free ones. A seal proves its own key and
// commit, but not that it is the last. The file is searched only on demand, and
// a search ends early once ctx is done.
type strays struct {
	ctx  context.Context
	file *file
	tree *tree

	pages *pages.Usage // nil until the leaves have been gleaned
	spots map[sealID][]spot
}

type sealID struct {
	kind byte
	key  string
}

// A spot is where in the file a seal is.
type spot struct {
	commit  uint64
	offset  int64
	size    int
	current bool // it is not in a page that is, or may be, free
}

// all returns the seals that have been found, which include those of every leaf.
func (s *strays) all() map[sealID][]spot {
	if s.pages != nil {
		return s.spots
	}
	s.pages, s.spots = new(pages.Usage), map[sealID][]spot{}
	if s.tree.state != nil {
		if m, err := s.tree.state.Walk(s.ctx, pages.Visitor{Bucket: knownBucket}); err == nil {
			s.pages = m
		}
	}
	for id := pages.ID(0); id < s.file.Pages() && s.ctx.Err() == nil; id++ {
		if s.pages.Intact(id) {
			continue
		}
		_ = s.file.ScanLeaf(id, func(key, value []byte, offset int64) { // at worst it finds less
			for p := range disk.Parts(key, value) {
				s.add(p.Key, p.Value, offset+int64(p.Offset), p.Size)
			}
		})
	}
	return s.spots
}

func (s *strays) add(key []byte, v seal.Value, offset int64, size int) {
	id := sealID{v.Kind, string(key)}
	found := spot{v.Commit, offset, size, s.pages.Current(pages.ID(offset / int64(s.file.PageSize)))}
	// Free pages hold many copies of a value whose neighbours change.
	if !slices.ContainsFunc(s.spots[id], func(old spot) bool {
		return old.commit == found.commit && old.size == size && (old.current || !found.current) && bytes.Equal(s.sum(old), s.sum(found))
	}) {
		s.spots[id] = append(s.spots[id], found)
	}
}

func (s *strays) sum(at spot) []byte { return s.file.read(at.offset+int64(at.size)-sumBytes, sumBytes) }

const sumBytes = 4

// A candidate is bytes that start like a seal.
type candidate struct {
	commit  uint64
	payload int    // its length
	before  []byte // a few bytes, which in a leaf are the end of its key
}

// carve looks at every byte of the file for seals of a kind, which finds them
// even if the page or the key that led to them is gone. Keys returns those that
// a candidate is worth trying with.
func (s *strays) carve(kind byte, keys func(candidate) [][]byte) {
	const window, margin, maxPayload = 1 << 20, 32, 1 << 20
	s.all()
	for start := int64(0); start < s.file.size && s.ctx.Err() == nil; start += window {
		from := max(0, start-margin)
		data := s.file.read(from, window+2*margin)
		for at, end := int(start-from), min(len(data), int(start-from)+window); at < end; at++ {
			next := bytes.IndexByte(data[at:end], kind)
			if next < 0 {
				break
			}
			at += next
			commit, n := binary.Uvarint(data[at+1:])
			payload, m := binary.Uvarint(data[at+1+max(n, 0):])
			if n <= 0 || m <= 0 || payload > maxPayload {
				continue
			}
			size := 1 + n + m + int(payload) + sumBytes
			for _, key := range keys(candidate{commit, int(payload), data[max(0, at-margin):at]}) {
				if v, err := seal.Open(kind, key, s.file.read(from+int64(at), size)); err == nil {
					s.add(key, v, from+int64(at), size)
				}
			}
		}
	}
}

// keyBefore returns the n bytes before c as its one possible key, if they start
// with zeros as a number does.
func (c candidate) keyBefore(n int) [][]byte {
	if len(c.before) < n || !bytes.HasPrefix(c.before[len(c.before)-n:], []byte{0, 0, 0}) {
		return nil
	}
	return [][]byte{c.before[len(c.before)-n:]}
}

// An address is where a value belongs.
type address struct {
	kind   byte
	bucket string
	key    []byte // that its frame or first segment is sealed for
	layout layout
}

type layout uint8

const (
	single layout = iota
	framed
	segmented
)

func addressOf(k item.Key) address {
	a := address{byte(k.Kind()), disk.BucketOf(k.Kind()), disk.SealKey(k, 0), segmented}
	if disk.Framed(k.Kind()) {
		a.layout = framed
	}
	return a
}

// A version is a whole, intact value.
type version struct {
	seal.Value
	current bool // as for a spot
}

// versions yields the versions at an address, from the tree and the strays. The
// newest come first, and among equals the current ones.
func (s *strays) versions(a address) iter.Seq[version] {
	return func(yield func(version) bool) {
		spots := slices.Clone(s.all()[sealID{a.kind, string(a.key)}])
		live, err := s.inTree(a, a.key)
		if err == nil {
			spots = append(spots, spot{commit: live.Commit, current: true})
		}
		for _, at := range ranked(spots) {
			v := version{live, true}
			if at.size > 0 {
				v = s.open(a.kind, a.key, at)
			}
			if v.Kind == a.kind && (a.layout != segmented || s.complete(a, &v)) && !yield(v) {
				return
			}
		}
	}
}

func ranked(spots []spot) []spot {
	rank := func(s spot) int {
		if s.current {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Or(cmp.Compare(b.commit, a.commit), rank(a)-rank(b)) })
	return spots
}

// open returns the seal at a spot, or one of no kind if the disk has lost it since.
func (s *strays) open(kind byte, key []byte, at spot) version {
	v, _ := seal.Open(kind, key, s.file.read(at.offset, at.size))
	return version{v, at.current}
}

// inTree returns the one seal that the tree has for a key.
func (s *strays) inTree(a address, key []byte) (seal.Value, error) {
	stored := key
	if a.layout == framed {
		stored = key[:len(key)-1]
	}
	data, err := s.tree.Get(a.bucket, stored)
	switch {
	case err != nil:
		return seal.Value{}, err
	case a.layout == framed:
		return blob.Blob{Kind: a.kind, Key: stored, Data: data}.Frame(key[len(key)-1])
	}
	return seal.Open(a.kind, key, data)
}

// complete adds the other segments to v, which is the first, if they all exist.
func (s *strays) complete(a address, v *version) bool {
	v.Payload = slices.Clip(v.Payload)
	for n := 1; len(v.Payload) == n*seal.SegmentBytes; n++ {
		key := binary.BigEndian.AppendUint16(slices.Clip(withoutSegment(a.key)), uint16(n))
		found := false
		for segment := range s.versions(address{a.kind, a.bucket, key, single}) {
			if found = segment.Commit == v.Commit; found {
				v.Payload, v.current = append(v.Payload, segment.Payload...), v.current && segment.current
				break
			}
		}
		if !found || n > 0xFFFF {
			return false
		}
	}
	return true
}
