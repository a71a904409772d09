package pages

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

func TestCheckPassesSoundFiles(t *testing.T) {
	nest := func(tx *bolt.Tx) (err error) {
		b := tx.Bucket([]byte("tree"))
		for i := 0; i < 2*maxDepth && err == nil; i++ {
			b, err = b.CreateBucket([]byte("nested"))
		}
		return err
	}
	hog := func(tx *bolt.Tx) error {
		return tx.Bucket([]byte("tree")).Put([]byte("hog"), make([]byte, minPageSize*(countInFirst+1)))
	}
	drop := func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte("tree")) }
	for name, m := range map[string]image{
		"new":            build(t, bolt.Options{}),
		"rewritten":      sample(t),
		"nested buckets": build(t, bolt.Options{}, fill, nest),
		"no freelist":    build(t, bolt.Options{NoFreelistSync: true}, fill, fill),
		"long freelist":  build(t, bolt.Options{PageSize: minPageSize}, fill, hog, drop),
	} {
		for _, f := range m.files() {
			if err := f.Check(t.Context()); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestCheckStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := sample(t).mapped().Check(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Check = %v, want Canceled", err)
	}
}

func TestCheckNamesTheDamagedPage(t *testing.T) {
	sound := sample(t)
	root, branch, leaf := sound.path(t)
	free := sound.meta.Freelist
	freeCount := parseHeader(sound.page(free)).count
	lastFree := ID(order.Uint64(sound.page(free)[headerSize+idSize*int(freeCount-1):]))
	firstLeaf := sound.child(branch, 0)
	for _, c := range []struct {
		want   string
		page   ID
		damage func(image)
	}{
		{"its header says", leaf, func(m image) { m.page(leaf)[0] ^= 1 }},
		{"should be a branch or leaf", leaf, func(m image) { m.page(leaf)[8] = 0x40 }},
		{"does not match its count", leaf, func(m image) { order.PutUint16(m.page(leaf)[10:], 1) }},
		{"has no elements", leaf, func(m image) { order.PutUint16(m.page(leaf)[10:], 0) }},
		{"a count of 0", sound.meta.Root, func(m image) { order.PutUint16(m.page(m.meta.Root)[10:], 0) }},
		{"overflow pages run past", leaf, func(m image) { order.PutUint32(m.page(leaf)[12:], 1<<32-1) }},
		{"a key of 0 bytes", leaf, func(m image) { order.PutUint32(m.element(leaf, 1)[8:], 0) }},
		{"bad offset or length", leaf, func(m image) { order.PutUint32(m.element(leaf, 1)[12:], 1<<32-1) }},
		{"has flags 0x2", leaf, func(m image) { order.PutUint32(m.element(leaf, 1), 2) }},
		{"out of order", leaf, func(m image) { m.key(t, leaf, 1)[0] = 0 }},
		{"its first key", leaf, func(m image) { m.key(t, branch, 1)[9]++ }},
		{"outside the file", branch, func(m image) { order.PutUint64(m.element(branch, 1)[8:], 1<<60) }},
		{"is used twice", branch, func(m image) { order.PutUint64(m.element(branch, 0)[8:], uint64(branch)) }},
		{"leaf at depth 1", firstLeaf, func(m image) { order.PutUint64(m.element(root, 1)[8:], uint64(firstLeaf)) }},
		{"should be the freelist", free, func(m image) { m.page(free)[8] = 0x40 }},
		{"cannot hold", free, func(m image) { order.PutUint16(m.page(free)[10:], 0xFFFE) }},
		{"in use or listed twice", free, func(m image) { order.PutUint64(m.page(free)[headerSize:], uint64(leaf)) }},
		{"freelist has page 1, outside", free, func(m image) { order.PutUint64(m.page(free)[headerSize:], 1) }},
		{"neither in use nor free", lastFree, func(m image) { order.PutUint16(m.page(free)[10:], freeCount-1) }},
	} {
		m := sound.clone()
		c.damage(m)
		for _, f := range m.files() {
			err := f.Check(t.Context())
			if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), c.want) ||
				!strings.Contains(err.Error(), fmt.Sprintf("page %d:", c.page)) {
				t.Errorf("Check = %v, want ErrCorrupt in page %d: %s", err, c.page, c.want)
			}
		}
	}
}

func TestDamagedLeafLeavesTheOthersReadable(t *testing.T) {
	m := sample(t)
	_, branch, leaf := m.path(t)
	low, high := m.key(t, branch, 1), m.key(t, branch, 2)
	clear(m.page(leaf)[:testPageSize])
	for _, f := range m.files() {
		for i := range treeKeys {
			key := treeKey(i)
			got, err := f.Get("tree", key)
			if bytes.Compare(key, low) >= 0 && bytes.Compare(key, high) < 0 {
				if !errors.Is(err, errs.ErrCorrupt) {
					t.Errorf("key %d, in the leaf: %v, want ErrCorrupt", i, err)
				}
			} else if !bytes.Equal(got, treeValue(i)) {
				t.Errorf("key %d, elsewhere: %q, %v", i, got, err)
			}
		}
		must(t, f.Scan("tree", high, func(_, _ []byte) bool { return true }))
	}
}

func TestBranchCycleIsDamage(t *testing.T) {
	m := sample(t)
	_, branch, _ := m.path(t)
	order.PutUint64(m.element(branch, 0)[8:], uint64(branch))
	for _, f := range m.files() {
		_, getErr := f.Get("tree", m.key(t, branch, 0))
		scanErr := f.Scan("tree", nil, func(_, _ []byte) bool { return true })
		for _, err := range []error{getErr, scanErr} {
			if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), "cycle") {
				t.Errorf("got %v, want ErrCorrupt about a cycle", err)
			}
		}
	}
}

// exercise reads all of f. It may fail only with ErrCorrupt, and if the check
// passes then the tree must be readable.
func exercise(t *testing.T, f *File) {
	t.Helper()
	checkErr := f.Check(t.Context())
	_, getErr := f.Get("tree", treeKey(treeKeys/2))
	_, inlineErr := f.Get("inline", []byte("b"))
	keys := 0
	scanErr := f.Scan("tree", nil, func(_, _ []byte) bool { keys++; return true })
	for _, err := range []error{checkErr, getErr, inlineErr, scanErr} {
		if err != nil && !errors.Is(err, errs.ErrCorrupt) {
			t.Fatalf("got %v, want ErrCorrupt", err)
		}
	}
	// A bucket whose name has changed is missing, and so empty.
	if checkErr == nil && scanErr == nil && keys != treeKeys && keys != 0 {
		t.Fatalf("the check passed, but a scan gave %d of %d keys", keys, treeKeys)
	}
}

func TestEveryFlippedStructureBitIsSurvived(t *testing.T) {
	m := sample(t)
	root, branch, leaf := m.path(t)
	for id, size := range map[ID]int{m.meta.Root: 200, m.meta.Freelist: 32, root: 48, branch: 48, leaf: 48} {
		for bit := range size * 8 {
			m.page(id)[bit/8] ^= 1 << (bit % 8)
			exercise(t, m.files()[bit%2])
			m.page(id)[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func FuzzOverwrittenBytesAreSurvived(f *testing.F) {
	sound := sample(f)
	root, _, leaf := sound.path(f)
	f.Add(uint16(root), uint16(10), []byte{0xFF, 0xFF, 0xFF})
	f.Add(uint16(leaf), uint16(20), []byte{0xFF, 0xFF, 0xFF, 0x7F})
	f.Add(uint16(sound.meta.Freelist), uint16(10), bytes.Repeat([]byte{0xFF}, 2))
	f.Add(uint16(sound.meta.Root), uint16(70), []byte{1})
	f.Fuzz(func(t *testing.T, id, offset uint16, patch []byte) {
		m := sound.clone()
		copy(m.page(ID(id) % m.meta.End)[offset%testPageSize:], patch)
		for _, file := range m.files() {
			exercise(t, file)
		}
	})
}
