package anvil_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
)

func must[T any](v T, err error) T { return storetest.Must(v, err) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// tags is a compound to be; a nil value stands for no field.
type tags map[string]nbt.Value

func (t tags) nbt() nbt.Compound {
	c := nbt.Compound{}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if t[name] != nil {
			c = append(c, nbt.Field{Name: name, Value: t[name]})
		}
	}
	return c
}

func (t tags) with(more tags) tags {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

func (t tags) bytes() []byte { return must(t.nbt().AppendBinary(nil)) }

func list(items ...tags) nbt.List {
	l := nbt.List{}
	for _, t := range items {
		l = append(l, t.nbt())
	}
	return l
}

func palette(names ...string) (l nbt.List) {
	for _, name := range names {
		l = append(l, tags{"Name": nbt.String(name)}.nbt())
	}
	return l
}

// longs packs count values a bit at a time.
func longs(count, width int, tight bool, value func(i int) int) (words nbt.LongArray) {
	at := 0
	for i := range count {
		if !tight && at%64+width > 64 {
			at += 64 - at%64
		}
		for bit := range width {
			if at/64 == len(words) {
				words = append(words, 0)
			}
			words[at/64] |= int64(value(i)>>bit&1) << (at % 64)
			at++
		}
	}
	return words
}

func blockLongs(entries int, tight bool, value func(i int) int) nbt.LongArray {
	return longs(4096, max(4, bits.Len(uint(entries-1))), tight, value)
}

func nibbles(value func(i int) int) nbt.ByteArray {
	a := make(nbt.ByteArray, 2048)
	for i := range 4096 {
		a[i/2] |= byte(value(i)&15) << (i % 2 * 4)
	}
	return a
}

func always(n int) func(int) int { return func(int) int { return n } }

// section is in the layout of 1.18.
func section(y int, entries nbt.List, value func(i int) int) tags {
	states := tags{"palette": entries}
	if value != nil {
		states["data"] = blockLongs(len(entries), false, value)
	}
	return tags{"Y": nbt.Byte(y), "block_states": states.nbt()}
}

func solid(y int, name string) tags { return section(y, palette(name), nil) }

// column is finished, and in the layout of 1.21.
func column(x, z int, sections ...tags) tags {
	return tags{
		"DataVersion": nbt.Int(3955), "xPos": nbt.Int(x), "zPos": nbt.Int(z), "yPos": nbt.Int(-4),
		"Status": nbt.String("minecraft:full"), "isLightOn": nbt.Byte(1), "sections": list(sections...),
	}
}

// oldColumn has its keys under "Level". Version 0 is none.
func oldColumn(version, x, z int, level tags) tags {
	root := tags{"Level": level.with(tags{"xPos": nbt.Int(x), "zPos": nbt.Int(z)}).nbt()}
	if version != 0 {
		root["DataVersion"] = nbt.Int(version)
	}
	return root
}

func blockEntity(id string, x, y, z int) tags {
	return tags{"id": nbt.String(id), "x": nbt.Int(x), "y": nbt.Int(y), "z": nbt.Int(z)}
}

const gzipped, zlibbed, plain, lz4Blocks, external = 1, 2, 3, 4, 128

func compress(method byte, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch method {
	case gzipped:
		w = must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	case zlibbed:
		w = must(zlib.NewWriterLevel(&out, zlib.BestSpeed))
	case lz4Blocks:
		return lz4Stream(data)
	default:
		return data
	}
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

func lz4Header(token byte, stored, size int, checksum uint32) []byte {
	header := append([]byte("LZ4Block"), token)
	for _, n := range []uint32{uint32(stored), uint32(size), checksum} {
		header = binary.LittleEndian.AppendUint32(header, n)
	}
	return header
}

// lz4Stream has blocks of 1 KiB, of which every other one is stored.
func lz4Stream(data []byte) (out []byte) {
	stored := false
	for block := range slices.Chunk(data, 1024) {
		token, body := byte(0x10), block
		if !stored {
			token, body = 0x20, make([]byte, lz4.CompressBlockBound(len(block)))
			body = body[:must(lz4.CompressBlock(block, body, nil))]
		}
		out = slices.Concat(out, lz4Header(token, len(body), len(block), mca.LZ4Checksum(block)), body)
		stored = !stored
	}
	return append(out, lz4Header(0x10, 0, 0, 0)...)
}

// A regionFile leaves its last sector unpadded, as the game may.
type regionFile []byte

func (r regionFile) put(x, z int, method byte, data []byte) regionFile {
	r = append(slices.Clone(r), make([]byte, max(8192, (len(r)+4095)/4096*4096)-len(r))...)
	binary.BigEndian.PutUint32(r[4*(x&31+32*(z&31)):], uint32(len(r)/4096<<8|(len(data)+5+4095)/4096))
	return append(append(binary.BigEndian.AppendUint32(r, uint32(len(data)+1)), method), data...)
}

func (r regionFile) add(x, z int, root tags) regionFile {
	return r.put(x, z, zlibbed, compress(zlibbed, root.bytes()))
}

func regionOf(x, z int, root tags) regionFile { return regionFile{}.add(x, z, root) }

// regionMadeOf is region 0, 0 with one section of a block at the origin.
func regionMadeOf(name string) regionFile { return regionOf(0, 0, column(0, 0, solid(0, name))) }

// files are contents by their slash-separated paths.
type files map[string][]byte

func (f files) folder(t testing.TB) string {
	dir := t.TempDir()
	for name, data := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		check(os.MkdirAll(filepath.Dir(path), 0o777))
		check(os.WriteFile(path, data, 0o666))
	}
	return dir
}

// zip holds the files whose paths start with from, with to in its place.
func (f files) zip(t testing.TB, from, to string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for name, data := range f {
		if rest, found := strings.CutPrefix(name, from); found {
			must(must(w.Create(to + rest)).Write(data))
		}
	}
	check(w.Close())
	return filepath.Join(files{"World.ZIP": out.Bytes()}.folder(t), "World.ZIP")
}

func worldOf(t testing.TB, r regionFile) string { return files{"region/r.0.0.mca": r}.folder(t) }
