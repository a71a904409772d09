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

// A search finds the intact seals that a file's tree does not lead to, in free
// pages and in pages that damage has cut off. A seal's checksum proves its key and
// commit, but not that it is the newest version. The file is read only on demand,
// and reading ends early once ctx is done.
type search struct {
	ctx  context.Context
	file *file
	tree *tree

	pages     *pages.Usage // nil until the leaves have been scanned
	locations map[sealID][]location
}

type sealID struct {
	kind byte
	key  string
}

// A location is where in the file a seal is.
type location struct {
	commit  uint64
	offset  int64
	size    int
	current bool // it is not in a page that is, or may be, free
}

// seals returns the seals that have been found so far. The first call scans every
// leaf that the tree does not reach.
func (s *search) seals() map[sealID][]location {
	if s.pages != nil {
		return s.locations
	}
	s.pages, s.locations = new(pages.Usage), map[sealID][]location{}
	if s.tree.state != nil {
		if m, err := s.tree.state.Walk(s.ctx, pages.Visitor{Bucket: knownBucket}); err == nil {
			s.pages = m
		}
	}
	for id := pages.ID(0); id < s.file.Pages() && s.ctx.Err() == nil; id++ {
		if s.pages.Intact(id) {
			continue
		}
		_ = s.file.ScanLeaf(id, func(key, value []byte, offset int64) { // after an error, it only finds fewer seals
			for p := range disk.Parts(key, value) {
				s.add(p.Key, p.Value, offset+int64(p.Offset), p.Size)
			}
		})
	}
	return s.locations
}

func (s *search) add(key []byte, v seal.Value, offset int64, size int) {
	id := sealID{v.Kind, string(key)}
	found := location{v.Commit, offset, size, s.pages.Current(pages.ID(offset / int64(s.file.PageSize)))}
	// Skip duplicates: each change to a leaf leaves a copy of all its other values
	// in a free page.
	if !slices.ContainsFunc(s.locations[id], func(old location) bool {
		return old.commit == found.commit && old.size == size && (old.current || !found.current) && bytes.Equal(s.sum(old), s.sum(found))
	}) {
		s.locations[id] = append(s.locations[id], found)
	}
}

func (s *search) sum(at location) []byte {
	return s.file.read(at.offset+int64(at.size)-sumBytes, sumBytes)
}

const sumBytes = 4

// A candidate is a place in the file where the bytes look like the start of a seal.
type candidate struct {
	commit  uint64
	payload int    // the payload's length
	before  []byte // the few bytes before it; in a leaf, they end with its key
}

// carve looks at every byte of the file for seals of a kind, which finds them
// even if the page or the key that led to them is gone. A seal's checksum covers
// its key, so keys must return the keys to try for each candidate.
func (s *search) carve(kind byte, keys func(candidate) [][]byte) {
	const window, margin, maxPayload = 1 << 20, 32, 1 << 20
	s.seals()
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

// An address says where in the tree a value is stored, and how.
type address struct {
	kind    byte
	bucket  string
	key     []byte // the key that the checksum of its frame or first segment covers
	packing packing
}

type packing uint8

const (
	single    packing = iota // one seal
	framed                   // one of the seals in a blob
	segmented                // a series of seals under numbered keys
)

func addressOf(k item.Key) address {
	a := address{byte(k.Kind()), disk.BucketOf(k.Kind()), disk.SealKey(k, 0), segmented}
	if disk.Framed(k.Kind()) {
		a.packing = framed
	}
	return a
}

// A version is a whole, intact value.
type version struct {
	seal.Value
	current bool // see location.current
}

// versions yields the versions at an address, from inside and outside the tree. The
// newest come first, and among equals the current ones.
func (s *search) versions(a address) iter.Seq[version] {
	return func(yield func(version) bool) {
		locations := slices.Clone(s.seals()[sealID{a.kind, string(a.key)}])
		live, err := s.inTree(a, a.key)
		if err == nil {
			locations = append(locations, location{commit: live.Commit, current: true})
		}
		for _, at := range newestFirst(locations) {
			v := version{live, true}
			if at.size > 0 {
				v = s.open(a.kind, a.key, at)
			}
			if v.Kind == a.kind && (a.packing != segmented || s.complete(a, &v)) && !yield(v) {
				return
			}
		}
	}
}

func newestFirst(locations []location) []location {
	rank := func(s location) int {
		if s.current {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(locations, func(a, b location) int { return cmp.Or(cmp.Compare(b.commit, a.commit), rank(a)-rank(b)) })
	return locations
}

// open returns the seal at a location, or a zero Kind if it can no longer be read.
func (s *search) open(kind byte, key []byte, at location) version {
	v, _ := seal.Open(kind, key, s.file.read(at.offset, at.size))
	return version{v, at.current}
}

// inTree returns the one seal that the tree has for a key.
func (s *search) inTree(a address, key []byte) (seal.Value, error) {
	stored := key
	if a.packing == framed {
		stored = key[:len(key)-1]
	}
	data, err := s.tree.Get(a.bucket, stored)
	switch {
	case err != nil:
		return seal.Value{}, err
	case a.packing == framed:
		return blob.Blob{Kind: a.kind, Key: stored, Data: data}.Frame(key[len(key)-1])
	}
	return seal.Open(a.kind, key, data)
}

// complete appends the later segments to v, which is the first segment. It reports
// whether all of them were found.
func (s *search) complete(a address, v *version) bool {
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
