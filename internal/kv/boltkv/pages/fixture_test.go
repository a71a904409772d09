package pages

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"
)

const (
	testPageSize = 1024
	treeKeys     = 400
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// treeKey is long enough for bucket "tree" to have three levels.
func treeKey(i int) []byte { return fmt.Appendf(nil, "%04d%056d", 2*i, 0) }

// treeValue overflows its page now and then.
func treeValue(i int) []byte { return fmt.Appendf(nil, "%0*d", 20+i%100/99*3000, i) }

// An image is a bbolt file in memory, open to damage.
type image struct {
	data []byte
	meta Meta
}

// build has bbolt write a file, with one transaction for each step.
func build(t testing.TB, options bolt.Options, steps ...func(*bolt.Tx) error) image {
	t.Helper()
	path := filepath.Join(t.TempDir(), "w.db")
	options.NoSync, options.NoGrowSync = true, true
	db, err := bolt.Open(path, 0o666, &options)
	must(t, err)
	for _, step := range steps {
		must(t, db.Update(step))
	}
	must(t, db.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	return image{data[:f.Meta().Size()], f.Meta()}
}

// fill writes the buckets "tree", "inline" and "empty".
func fill(tx *bolt.Tx) error {
	tree, err1 := tx.CreateBucketIfNotExists([]byte("tree"))
	inline, err2 := tx.CreateBucketIfNotExists([]byte("inline"))
	_, err3 := tx.CreateBucketIfNotExists([]byte("empty"))
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	for i := range treeKeys {
		if err := tree.Put(treeKey(i), treeValue(i)); err != nil {
			return err
		}
	}
	return errors.Join(inline.Put([]byte("a"), []byte("1")), inline.Put([]byte("b"), []byte("2")))
}

// sample is filled twice, so that it has free pages.
func sample(t testing.TB) image {
	return build(t, bolt.Options{PageSize: testPageSize}, fill, fill)
}

func (m image) clone() image { return image{bytes.Clone(m.data), m.meta} }

func (m image) mapped() *File { return Mapped(m.data, m.meta) }

// files returns the image behind each kind of source.
func (m image) files() []*File {
	src := source{reader: bytes.NewReader(m.data), size: int64(len(m.data))}
	return []*File{m.mapped(), {source: src, meta: m.meta}}
}

// page returns the bytes from page id on.
func (m image) page(id ID) []byte { return m.data[int(id)*m.meta.PageSize:] }

// element returns the bytes from element i of page id on.
func (m image) element(id ID, i int) []byte { return m.page(id)[headerSize+i*elementSize:] }

// child returns child i of the branch id.
func (m image) child(id ID, i int) ID { return ID(order.Uint64(m.element(id, i)[8:])) }

// key returns key i of page id, in place.
func (m image) key(t testing.TB, id ID, i int) []byte {
	t.Helper()
	var p page
	must(t, m.mapped().loadNode(&p, id, 0))
	_, key, err := m.mapped().key(&p, i)
	must(t, err)
	return key
}

// path returns a page on each level of "tree", none on its left edge.
func (m image) path(t testing.TB) (root, branch, leaf ID) {
	t.Helper()
	var p page
	_, err := m.mapped().findBucket(&p, "tree")
	must(t, err)
	branch = m.child(p.id, 1)
	leaf = m.child(branch, 1)
	if parseHeader(m.page(leaf)).kind != leafPage {
		t.Fatal("the tree does not have three levels")
	}
	return p.id, branch, leaf
}
