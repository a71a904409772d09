package damage

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// A damager damages a copy of a world. Each role of page, and each bucket, is as
// likely a target as any other, however small it is.
type damager struct {
	*rand.Rand
	*world
	intact, file []byte // the bytes before and after the damage
	harms        []harm
}

// A harm describes one change that a damager made.
type harm struct{ kind, target, detail string }

func (h harm) String() string { return h.kind + " in " + h.target + " " + h.detail }

func (d *damager) record(kind, target, format string, args ...any) {
	d.harms = append(d.harms, harm{kind, target, fmt.Sprintf(format, args...)})
}

// damage writes a damaged copy of w to path. Most copies get one harm, and one in
// six gets two or three.
func damage(t *testing.T, r *rand.Rand, w *world, path string) *damager {
	d := &damager{Rand: r, world: w, intact: w.data, file: bytes.Clone(w.data)}
	byteHarms := []func(){d.flipStructure, d.flipStructure, d.flipKey, d.flipValue, d.flipValue, d.zeroPage, d.zeroPage, d.garbleSector, d.misplacePage}
	switch n := r.IntN(20); {
	case n < 6:
		d.changeValues(t, path)
	case n < 7:
		d.rollBackPage()
	case n < 8:
		defer func() { d.truncate(t, path) }()
	case n < 10 && w.generation() != nil:
		d.zeroBothCopies()
	default:
		pick(r, byteHarms)()
	}
	if r.IntN(6) == 0 {
		for range 1 + r.IntN(2) {
			pick(r, byteHarms)()
		}
	}
	d.spareLastFrame()
	storetest.Check(t, os.WriteFile(path, d.file, 0o666))
	return d
}

func pickKey[T any](r *rand.Rand, m map[string]T) string {
	return pick(r, slices.Sorted(maps.Keys(m)))
}

// anySpan returns a random page with its overflow pages.
func (d *damager) anySpan() (role string, s span) {
	role = pickKey(d.Rand, d.pages)
	return role, pick(d.Rand, d.pages[role])
}

// anyPage returns the offset of a first page or of an overflow page.
func (d *damager) anyPage() (role string, start int) {
	role, s := d.anySpan()
	if d.IntN(2) == 0 {
		return role, s.start
	}
	return role, s.start + d.IntN(s.size/pageSize)*pageSize
}

func (d *damager) flip(kind, target string, start, size int) {
	at, bit := start+d.IntN(size), d.IntN(8)
	d.file[at] ^= 1 << bit
	d.record(kind, target, "page %d byte %d bit %d", at/pageSize, at%pageSize, bit)
}

func (d *damager) flipStructure() {
	role, s := d.anySpan()
	size := pick(d.Rand, []int{headerSize, s.structure, s.structure, s.structure + 64})
	d.flip("flipped structure", role, s.start, size)
}

func (d *damager) flipKey() {
	bucket := pickKey(d.Rand, d.values)
	val := pick(d.Rand, d.values[bucket])
	d.flip("flipped key", bucket, val.start, len(val.key))
}

func (d *damager) flipValue() {
	bucket := pickKey(d.Rand, d.values)
	val := pick(d.Rand, d.values[bucket])
	// Lengths and commits are in the first few bytes.
	size := pick(d.Rand, []int{min(8, len(val.data)), len(val.data), len(val.data)})
	d.flip("flipped value", bucket, val.start+len(val.key), size)
}

func (d *damager) zeroPage() {
	role, at := d.anyPage()
	clear(d.file[at : at+pageSize])
	d.record("zeroed page", role, "page %d", at/pageSize)
}

func (d *damager) garbleSector() {
	const sector = 512
	role, at := d.anyPage()
	n := d.IntN(2) * d.IntN(pageSize/sector)
	copy(d.file[at+n*sector:], noise(d.Rand, sector))
	d.record("garbled sector", role, "page %d sector %d", at/pageSize, n)
}

func (d *damager) misplacePage() {
	role, to := d.anyPage()
	_, from := d.anyPage()
	old := bytes.Clone(d.file[to : to+pageSize])
	if copy(d.file[to:], d.file[from:from+pageSize]); d.IntN(2) == 0 {
		copy(d.file[from:], old)
	}
	d.record("misplaced page", role, "page %d from %d", to/pageSize, from/pageSize)
}

// rollBackPage imitates a write that the disk lost. It skips the meta pages and
// the root, as their old content may be an intact older world, which no check can
// tell from the current one.
func (d *damager) rollBackPage() {
	for range 20 {
		role, at := d.anyPage()
		if old := pick(d.Rand, d.earlier).data; role != "meta page" && !strings.HasPrefix(role, "root") && at < len(old) {
			copy(d.file[at:at+pageSize], old[at:])
			d.record("rolled-back page", role, "page %d", at/pageSize)
			return
		}
	}
	d.zeroPage()
}

func (d *damager) truncate(t *testing.T, path string) {
	size := len(d.file)
	size = pick(d.Rand, []int{1 + d.IntN(size-1), pageSize * (1 + d.IntN(size/pageSize-1)), size - 1 - d.IntN(2*pageSize)})
	d.file = d.file[:size]
	storetest.Check(t, os.WriteFile(path, d.file, 0o666))
	d.record("truncation", "the file", "to %d bytes", size)
}

// changeValues changes values through bbolt, which leaves the page structure intact.
func (d *damager) changeValues(t *testing.T, path string) {
	name := "root"
	for name == "root" {
		name = pickKey(d.Rand, d.values)
	}
	storetest.Check(t, os.WriteFile(path, d.file, 0o666))
	db, err := bolt.Open(path, 0o666, &bolt.Options{NoSync: true, NoGrowSync: true})
	storetest.Check(t, err)
	storetest.Check(t, errors.Join(db.Update(func(tx *bolt.Tx) error { return d.changeValuesIn(tx, name) }), db.Close()))
	changed := *d.world
	changed.image = newImage(storetest.ReadFile(t, path))
	d.world, d.file = &changed, bytes.Clone(changed.data)
}

func (d *damager) changeValuesIn(tx *bolt.Tx, name string) error {
	bucket, values := tx.Bucket([]byte(name)), d.values[name]
	a, b := pick(d.Rand, values), pick(d.Rand, values)
	old := slices.DeleteFunc(slices.Clone(pick(d.Rand, d.earlier).values[name]), func(old value) bool {
		return bytes.Equal(bucket.Get(old.key), old.data)
	})
	switch n := d.IntN(10); {
	case n < 3 && !bytes.Equal(a.key, b.key):
		d.record("swapped values", name, "%.20x and %.20x", a.key, b.key)
		return errors.Join(bucket.Put(a.key, b.data), bucket.Put(b.key, a.data))
	case n < 6 && len(old) > 0:
		a = pick(d.Rand, old)
		d.record("rolled-back value", name, "%.20x", a.key)
		return bucket.Put(a.key, a.data)
	case n < 7 && len(old) > 0:
		d.record("rolled-back bucket", name, "")
		var err error
		for _, a := range old {
			err = errors.Join(err, bucket.Put(a.key, a.data))
		}
		return err
	case n == 9:
		d.record("deleted bucket", name, "")
		return tx.DeleteBucket([]byte(name))
	}
	d.record("deleted value", name, "%.20x", a.key)
	return bucket.Delete(a.key)
}
