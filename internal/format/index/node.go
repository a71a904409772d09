package index

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/base/wire"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// An Entry in a leaf describes an item. One in a branch describes a child: Key
// is its first key, Commit its highest, and Sum the checksum of its payload.
type Entry struct {
	Key    item.Key
	Commit uint64
	Size   int    // of the item's payload; 0 is a tombstone
	Sum    uint32 // of the payload
	Node   uint64 // the child's number; 0 in a leaf
}

// Stamp returns what a leaf entry says of its item.
func (e Entry) Stamp() item.Stamp {
	return item.Stamp{Key: e.Key, Commit: e.Commit, Exists: e.Size > 0}
}

// A node is immutable, and has at least one entry.
type node struct {
	level   uint8 // 0 for a leaf
	entries []Entry
}

const (
	// nodeBytes makes one node fill a 4 KiB page of the storage engine.
	nodeBytes = 3900
	// minFanout keeps the tree shallow when names are long.
	minFanout = 4
)

func search(entries []Entry, k item.Key) (int, bool) {
	return slices.BinarySearchFunc(entries, k, func(e Entry, k item.Key) int { return e.Key.Compare(k) })
}

// child returns the entry of a branch that covers k. The first covers all below it.
func (n *node) child(k item.Key) int {
	i, found := search(n.entries, k)
	if found || i == 0 {
		return i
	}
	return i - 1
}

// An encoder writes a node's entries, each key as a difference from the last.
type encoder struct {
	payload, previous, key []byte
}

func newEncoder(level uint8) *encoder { return &encoder{payload: []byte{level}} }

func (enc *encoder) add(e Entry) {
	enc.key = e.Key.Append(enc.key[:0])
	shared := 0
	for shared < min(len(enc.key), len(enc.previous)) && enc.key[shared] == enc.previous[shared] {
		shared++
	}
	p := wire.AppendBytes(binary.AppendUvarint(enc.payload, uint64(shared)), enc.key[shared:])
	p = binary.AppendUvarint(p, e.Commit)
	target := e.Node | uint64(e.Size) // one of them is 0
	if p = binary.AppendUvarint(p, target); target != 0 {
		p = binary.BigEndian.AppendUint32(p, e.Sum)
	}
	enc.payload, enc.previous, enc.key = p, enc.key, enc.previous
}

func decodeNode(payload []byte) (*node, error) {
	r := wire.NewReader(payload)
	const shortEntry = 10 // bytes, as most chunks have
	n := &node{level: r.Byte(), entries: make([]Entry, 0, min(len(payload), nodeBytes)/shortEntry)}
	var key []byte
	for last := (item.Key{}); r.Len() > 0; {
		shared := r.Int(len(key))
		key = append(key[:shared], r.Bytes()...)
		k, ok := item.ParseKey(key)
		e := Entry{Key: k, Commit: r.Uvarint()}
		if n.level == 0 {
			e.Size = r.Int(math.MaxInt32)
		} else if e.Node = r.Uvarint(); e.Node == 0 {
			ok = false
		}
		if e.Node != 0 || e.Size != 0 {
			e.Sum = r.Uint32()
		}
		if !ok || k.Compare(last) <= 0 {
			r.Fail()
		}
		n.entries, last = append(n.entries, e), k
	}
	if len(n.entries) == 0 {
		r.Fail()
	}
	return n, r.Close("node")
}
