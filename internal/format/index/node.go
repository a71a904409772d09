package index

import (
	"encoding/binary"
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

// A node is immutable, and has at least one entry. It is searched in its stored form,
// which takes a fraction of the memory of its entries and needs no decoding on a miss.
type node struct {
	level       uint8 // 0 for a leaf
	payload     []byte
	restarts    []restart
	restartKeys []byte
}

// A restart is an entry whose whole key is kept, so that decoding can start there.
type restart struct {
	offset int // of the entry in the payload
	keyEnd int // in restartKeys
}

const (
	// nodeBytes makes one node fill a 4 KiB page of the storage engine.
	nodeBytes = 3900
	// minFanout keeps the tree shallow when names are long.
	minFanout = 4
	// restartInterval is how many entries a search may have to decode.
	restartInterval = 16
)

func search(entries []Entry, k item.Key) (int, bool) {
	return slices.BinarySearchFunc(entries, k, func(e Entry, k item.Key) int { return e.Key.Compare(k) })
}

func (n *node) restartKey(i int) []byte {
	start := 0
	if i > 0 {
		start = n.restarts[i-1].keyEnd
	}
	return n.restartKeys[start:n.restarts[i].keyEnd]
}

// entries decodes all of n.
func (n *node) entries() []Entry {
	entries := make([]Entry, 0, len(n.restarts)*restartInterval)
	for c := n.start(); c.advance(); {
		entries = append(entries, c.entry())
	}
	return entries
}

// start returns a cursor that is before the first entry.
func (n *node) start() *cursor {
	c := &cursor{rest: *wire.NewReader(n.payload)}
	c.isLeaf = c.rest.Byte() == 0
	return c
}

func (n *node) memoryBytes() int64 {
	const overhead, restartBytes = 256, 16
	return int64(overhead + cap(n.payload) + restartBytes*cap(n.restarts) + cap(n.restartKeys))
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

// parseNode checks every entry of a payload, which the node then keeps.
func parseNode(payload []byte) (*node, error) {
	const shortEntry = 10 // bytes, as most chunks have
	restarts := min(len(payload), nodeBytes)/shortEntry/restartInterval + 1
	n := &node{level: wire.NewReader(payload).Byte(), payload: payload, restarts: make([]restart, 0, restarts)}
	c := n.start()
	for i, offset := 0, 1; c.advance(); i, offset = i+1, len(payload)-c.rest.Len() {
		if !item.ValidKey(c.key) {
			c.rest.Fail()
		}
		if i%restartInterval == 0 {
			n.restartKeys = append(n.restartKeys, c.key...)
			n.restarts = append(n.restarts, restart{offset, len(n.restartKeys)})
		}
	}
	if len(n.restarts) == 0 {
		c.rest.Fail()
	}
	return n, c.rest.Close("node")
}
