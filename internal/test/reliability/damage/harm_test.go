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

// A vandal damages a copy of a world. Each role of page, and each bucket, is as
// likely a target as any other, however small it is.
type vandal struct {
	*rand.Rand
	*world
	sound, file []byte // before and after
	deeds       []deed
}

type deed struct{ harm, target, detail string }

func (d deed) String() string { return d.harm + " in " + d.target + " " + d.detail }

func (v *vandal) did(harm, target, format string, args ...any) {
	v.deeds = append(v.deeds, deed{harm, target, fmt.Sprintf(format, args...)})
}

// damage writes a damaged copy of w to path. It does harm once, and in one file
// out of six up to three times.
func damage(t *testing.T, r *rand.Rand, w *world, path string) *vandal {
	v := &vandal{Rand: r, world: w, sound: w.data, file: bytes.Clone(w.data)}
	byteHarms := []func(){v.flipStructure, v.flipStructure, v.flipKey, v.flipValue, v.flipValue, v.zeroPage, v.zeroPage, v.scribble, v.misplacePage}
	switch n := r.IntN(20); {
	case n < 6:
		v.tamper(t, path)
	case n < 7:
		v.rollBackPage()
	case n < 8:
		defer func() { v.truncate(t, path) }()
	default:
		pick(r, byteHarms)()
	}
	if r.IntN(6) == 0 {
		for range 1 + r.IntN(2) {
			pick(r, byteHarms)()
		}
	}
	storetest.Check(t, os.WriteFile(path, v.file, 0o666))
	return v
}

func pickKey[T any](r *rand.Rand, m map[string]T) string {
	return pick(r, slices.Sorted(maps.Keys(m)))
}

func (v *vandal) anySpan() (role string, s span) {
	role = pickKey(v.Rand, v.pages)
	return role, pick(v.Rand, v.pages[role])
}

// anyPage returns the offset of a first page or of an overflow page.
func (v *vandal) anyPage() (role string, start int) {
	role, s := v.anySpan()
	if v.IntN(2) == 0 {
		return role, s.start
	}
	return role, s.start + v.IntN(s.size/pageSize)*pageSize
}

func (v *vandal) flip(harm, target string, start, size int) {
	at, bit := start+v.IntN(size), v.IntN(8)
	v.file[at] ^= 1 << bit
	v.did(harm, target, "page %d byte %d bit %d", at/pageSize, at%pageSize, bit)
}

func (v *vandal) flipStructure() {
	role, s := v.anySpan()
	size := pick(v.Rand, []int{headerSize, s.structure, s.structure, s.structure + 64})
	v.flip("flipped structure", role, s.start, size)
}

func (v *vandal) flipKey() {
	bucket := pickKey(v.Rand, v.values)
	val := pick(v.Rand, v.values[bucket])
	v.flip("flipped key", bucket, val.start, len(val.key))
}

func (v *vandal) flipValue() {
	bucket := pickKey(v.Rand, v.values)
	val := pick(v.Rand, v.values[bucket])
	// Lengths and commits are in the first few bytes.
	size := pick(v.Rand, []int{min(8, len(val.data)), len(val.data), len(val.data)})
	v.flip("flipped value", bucket, val.start+len(val.key), size)
}

func (v *vandal) zeroPage() {
	role, at := v.anyPage()
	clear(v.file[at : at+pageSize])
	v.did("zeroed page", role, "page %d", at/pageSize)
}

func (v *vandal) scribble() {
	const sector = 512
	role, at := v.anyPage()
	n := v.IntN(2) * v.IntN(pageSize/sector)
	copy(v.file[at+n*sector:], noise(v.Rand, sector))
	v.did("garbled sector", role, "page %d sector %d", at/pageSize, n)
}

func (v *vandal) misplacePage() {
	role, to := v.anyPage()
	_, from := v.anyPage()
	old := bytes.Clone(v.file[to : to+pageSize])
	if copy(v.file[to:], v.file[from:from+pageSize]); v.IntN(2) == 0 {
		copy(v.file[from:], old)
	}
	v.did("misplaced page", role, "page %d from %d", to/pageSize, from/pageSize)
}

// rollBackPage is a write that the disk lost. It spares the meta pages and the
// root: what they once held may be a whole, sound, older world.
func (v *vandal) rollBackPage() {
	for range 20 {
		role, at := v.anyPage()
		if old := pick(v.Rand, v.earlier).data; role != "meta page" && !strings.HasPrefix(role, "root") && at < len(old) {
			copy(v.file[at:at+pageSize], old[at:])
			v.did("rolled-back page", role, "page %d", at/pageSize)
			return
		}
	}
	v.zeroPage()
}

func (v *vandal) truncate(t *testing.T, path string) {
	size := len(v.file)
	size = pick(v.Rand, []int{1 + v.IntN(size-1), pageSize * (1 + v.IntN(size/pageSize-1)), size - 1 - v.IntN(2*pageSize)})
	v.file = v.file[:size]
	storetest.Check(t, os.WriteFile(path, v.file, 0o666))
	v.did("truncation", "the file", "to %d bytes", size)
}

// tamper changes values through bbolt, which leaves the pages sound.
func (v *vandal) tamper(t *testing.T, path string) {
	name := "root"
	for name == "root" {
		name = pickKey(v.Rand, v.values)
	}
	storetest.Check(t, os.WriteFile(path, v.file, 0o666))
	db, err := bolt.Open(path, 0o666, &bolt.Options{NoSync: true, NoGrowSync: true})
	storetest.Check(t, err)
	storetest.Check(t, errors.Join(db.Update(func(tx *bolt.Tx) error { return v.tamperWith(tx, name) }), db.Close()))
	changed := *v.world
	changed.image = newImage(storetest.ReadFile(t, path))
	v.world, v.file = &changed, bytes.Clone(changed.data)
}

func (v *vandal) tamperWith(tx *bolt.Tx, name string) error {
	bucket, values := tx.Bucket([]byte(name)), v.values[name]
	a, b := pick(v.Rand, values), pick(v.Rand, values)
	old := slices.DeleteFunc(slices.Clone(pick(v.Rand, v.earlier).values[name]), func(old value) bool {
		return bytes.Equal(bucket.Get(old.key), old.data)
	})
	switch n := v.IntN(10); {
	case n < 3 && !bytes.Equal(a.key, b.key):
		v.did("swapped values", name, "%.20x and %.20x", a.key, b.key)
		return errors.Join(bucket.Put(a.key, b.data), bucket.Put(b.key, a.data))
	case n < 6 && len(old) > 0:
		a = pick(v.Rand, old)
		v.did("rolled-back value", name, "%.20x", a.key)
		return bucket.Put(a.key, a.data)
	case n < 7 && len(old) > 0:
		v.did("rolled-back bucket", name, "")
		var err error
		for _, a := range old {
			err = errors.Join(err, bucket.Put(a.key, a.data))
		}
		return err
	case n == 9:
		v.did("deleted bucket", name, "")
		return tx.DeleteBucket([]byte(name))
	}
	v.did("deleted value", name, "%.20x", a.key)
	return bucket.Delete(a.key)
}
