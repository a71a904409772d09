package repair

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/format/seal"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/schema"
)

// A basis is what a salvage starts from: the newest state of the file whose
// index has a root, or failing that the newest that has a tree, or nothing.
type basis struct {
	*strays
	state disk.State
	// noIndex says why no part of the index can be trusted. Of state, only the
	// checkpoint then counts, and it may be too low.
	noIndex error
	head    uint64
	// headKnown is set if no commit can have come after head.
	headKnown bool
	carved    bool // the file has been searched for values of the meta bucket
}

func findBasis(ctx context.Context, f *file) (*basis, error) {
	b := &basis{strays: &strays{ctx: ctx, file: f, tree: new(tree)}, noIndex: errNoTree}
	for i, state := range f.States {
		t := &tree{state: state}
		if _, err := disk.ReadHeader(t); i == 0 && (errors.Is(err, errs.ErrNewerFormat) || errors.Is(err, errs.ErrOlderFormat)) {
			return nil, err
		}
		s, err := disk.ReadState(t)
		if err == nil || i == 0 {
			b.tree, b.state, b.noIndex, b.headKnown = t, s, err, i == 0 && len(f.States) == 2
		}
		if err == nil {
			break
		}
	}
	head, err := journal.ReadLast(b.tree)
	b.head, b.headKnown = head, b.headKnown && err == nil && head >= max(b.state.Checkpoint, b.state.Index.Commit)
	if b.noIndex == nil && b.outgrown() {
		b.noIndex, b.headKnown = errs.Corrupt("the root of the index is out of date"), false
	}
	if b.noIndex != nil {
		b.state = disk.State{}
		b.eachCopy("state", func(r kv.Reader) {
			if s, err := disk.ReadState(r); err == nil {
				b.state.Checkpoint = max(b.state.Checkpoint, s.Checkpoint)
			}
		})
	}
	if !b.headKnown {
		b.eachCopy("head", func(r kv.Reader) {
			head, _ := journal.ReadLast(r)
			b.head = max(b.head, head)
		})
	}
	return b, b.checkVersion()
}

// outgrown reports whether the index has moved on from the root in the state.
// Free pages may still hold all the nodes of that root.
func (b *basis) outgrown() bool {
	node := func(number uint64) (seal.Value, error) {
		return b.inTree(address{kind: index.SealKind, bucket: schema.BucketIndex}, binary.BigEndian.AppendUint64(nil, number))
	}
	root := b.state.Index
	if top, err := node(root.Node); err == nil && top.Commit >= root.Commit && seal.Sum(top.Payload) != root.Sum {
		return true
	}
	_, err := node(root.LastNode + 1)
	return err == nil
}

// checkVersion refuses a file that only an old copy shows to be of a newer format.
func (b *basis) checkVersion() (err error) {
	if _, damage := disk.ReadVersion(b.tree); damage != nil {
		b.eachCopy("voxeldb", func(r kv.Reader) {
			if version, _ := disk.ReadVersion(r); version > schema.FormatVersion {
				err = errs.NewerFormat(version, schema.FormatVersion)
			}
		})
	}
	return err
}

// whyEmpty returns the error for a file in which nothing was found.
func (b *basis) whyEmpty() error {
	if _, err := disk.ReadVersion(b.tree); errors.Is(err, errs.ErrNotWorld) {
		return err
	}
	return cmp.Or(b.file.firstError, b.file.Recognize(), errs.Corrupt("nothing in the file is intact"))
}

// shape returns the world's shape, from any copy: it never changes.
func (b *basis) shape() (shape schema.Shape, found bool) {
	read := func(r kv.Reader) {
		if h, err := disk.ReadAnyHeader(r); err == nil && !found {
			shape, found = h.Shape, true
		}
	}
	if read(b.tree); !found {
		b.eachCopy("world", read)
	}
	return shape, found
}

// eachCopy shows fn each copy in the file of a value of the meta bucket.
func (b *basis) eachCopy(name string, fn func(kv.Reader)) {
	if !b.carved {
		const largest = 80
		names := [][]byte{[]byte("voxeldb"), []byte("world"), []byte("state"), []byte("head")}
		b.carve(disk.MetaKind, func(c candidate) [][]byte {
			if c.payload > largest {
				return nil
			}
			return names
		})
		b.carved = true
	}
	for _, at := range b.all()[sealID{disk.MetaKind, name}] {
		fn(lone(b.file.read(at.offset, at.size)))
	}
}

// A lone value is a [kv.Reader] that has it under every key.
type lone []byte

func (v lone) Get(string, []byte) ([]byte, error)                    { return v, nil }
func (lone) Scan(string, []byte, func(key, value []byte) bool) error { return nil }
