package damage

import "encoding/binary"

const (
	pageSize    = 4096
	headerSize  = 16
	elementSize = 16
	metaSize    = 80
)

var native = binary.NativeEndian

// An image is an intact bbolt file, and where everything in it is. It is parsed
// here, so as not to rely on the code under test.
type image struct {
	data   []byte
	pages  map[string][]span // by role: "meta page", "regions leaf", "free page" and so on
	values map[string][]value
}

// A span is a page with its overflow pages.
type span struct {
	start, size int
	structure   int // the bytes at its start that are neither keys nor values
}

type value struct {
	key, data []byte
	start     int // of the key, which the data follows
}

func newImage(data []byte) image {
	m := image{data, map[string][]span{}, map[string][]value{}}
	meta := data[headerSize:]
	if other := data[pageSize+headerSize:]; native.Uint64(other[48:]) > native.Uint64(meta[48:]) {
		meta = other
	}
	m.data = data[:native.Uint64(meta[40:])*pageSize]
	m.pages["meta page"] = []span{{0, pageSize, metaSize}, {pageSize, pageSize, metaSize}}
	freelist := int(native.Uint64(meta[32:])) * pageSize
	for i := range m.add("freelist", freelist, 8) {
		id := int(native.Uint64(data[freelist+headerSize+8*i:]))
		m.pages["free page"] = append(m.pages["free page"], span{id * pageSize, pageSize, headerSize})
	}
	m.walk("root", int(native.Uint64(meta[16:]))*pageSize)
	m.findFrames()
	return m
}

// add records the page at start, and returns its count.
func (m image) add(role string, start, entrySize int) int {
	count, overflow := int(native.Uint16(m.data[start+10:])), int(native.Uint32(m.data[start+12:]))
	m.pages[role] = append(m.pages[role], span{start, (1 + overflow) * pageSize, headerSize + count*entrySize})
	return count
}

func (m image) walk(bucket string, start int) {
	const branch = 1
	if native.Uint16(m.data[start+8:]) != branch {
		m.add(bucket+" leaf", start, elementSize)
		m.leaf(bucket, start)
		return
	}
	for i := range m.add(bucket+" branch", start, elementSize) {
		m.walk(bucket, int(native.Uint64(m.data[start+headerSize+i*elementSize+8:]))*pageSize)
	}
}

func (m image) leaf(bucket string, start int) {
	for i := range int(native.Uint16(m.data[start+10:])) {
		at := start + headerSize + i*elementSize
		field := func(n int) int { return int(native.Uint32(m.data[at+4*n:])) }
		key := at + field(1)
		data := key + field(2)
		v := value{m.data[key:data], m.data[data : data+field(3)], key}
		if m.values[bucket] = append(m.values[bucket], v); bucket != "root" {
			continue
		}
		if root := int(native.Uint64(v.data)); root != 0 {
			m.walk(string(v.key), root*pageSize)
		} else {
			m.leaf(string(v.key), data+16)
		}
	}
}
