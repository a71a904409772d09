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

// A baseline is the state of the file that a salvage starts from. It is the
// newest state whose index root can be read, or else the newest state. If both
// meta pages are lost there is none, and every read of the tree fails.
type baseline struct {
	*search
	version disk.Version
	state   disk.State
	// noIndex is nil, or says why no part of the index can be trusted. If it is
	// set, state has only a Checkpoint, which may be too low.
	noIndex error
	end     journalEnd
	head    uint64 // the last commit that the file has a record of
	// headKnown is set if no commit can have come after head.
	headKnown bool
	carved    bool // the file has been searched for values of the meta bucket
}

func findBaseline(ctx context.Context, f *file) (*baseline, error) {
	b := &baseline{search: &search{ctx: ctx, file: f, tree: new(tree)}, noIndex: errNoTree}
	for i, state := range f.States {
		t := &tree{state: state}
		if _, err := disk.ReadHeader(t); i == 0 && errors.Is(err, errs.ErrNewerFormat) {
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
	header, found := b.header()
	end, err := readEnd(b.tree, header.ID, found)
	b.end, b.head = end, end.last()
	b.headKnown = b.headKnown && err == nil && end.ringDamage == nil && b.head >= max(b.state.Checkpoint, b.state.Index.Commit)
	if b.noIndex == nil && b.rootIsStale() {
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
			head, _ := journal.ReadBareHead(r)
			b.head = max(b.head, head.Commit)
		})
	}
	return b, b.findVersion()
}

// rootIsStale reports whether the index bucket is newer than the root that b.state
// names. Reading from that root could seem to work, since free pages may still
// hold all its nodes, and would silently roll the world back.
func (b *baseline) rootIsStale() bool {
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

// findVersion sets the format version, and refuses a newer one. If its value is
// damaged, it takes the highest intact copy that is left anywhere in the file.
func (b *baseline) findVersion() error {
	newest, damage := disk.ReadVersion(b.tree)
	if damage != nil {
		b.eachCopy("voxeldb", func(r kv.Reader) {
			version, _ := disk.ReadVersion(r)
			newest = max(newest, version)
		})
	}
	if newest > schema.FormatVersion {
		return errs.NewerFormat(newest, schema.FormatVersion)
	}
	b.version = disk.Version(newest)
	return nil
}

// emptyError returns the error for a file in which nothing was found.
func (b *baseline) emptyError() error {
	if _, err := disk.ReadVersion(b.tree); errors.Is(err, errs.ErrNotWorld) {
		return err
	}
	return cmp.Or(b.file.firstError, b.file.Recognize(), errs.Corrupt("nothing in the file is intact"))
}

// header returns the world's ID and shape. They never change, so an old copy is as
// good as the current one.
func (b *baseline) header() (header disk.Header, found bool) {
	read := func(r kv.Reader) {
		if h, err := disk.ReadAnyHeader(r); err == nil && !found {
			header, found = h, true
		}
	}
	if read(b.tree); !found {
		b.eachCopy("world", read)
	}
	return header, found
}

// eachCopy calls fn for each intact copy, anywhere in the file, of the named value
// of the meta bucket.
func (b *baseline) eachCopy(name string, fn func(kv.Reader)) {
	if !b.carved {
		const largest = 80 // the most bytes in the payload of any of these values
		names := [][]byte{[]byte("voxeldb"), []byte("world"), []byte("state"), []byte("head")}
		b.carve(disk.MetaKind, func(c candidate) [][]byte {
			if c.payload > largest {
				return nil
			}
			return names
		})
		b.carved = true
	}
	for _, at := range b.seals()[sealID{disk.MetaKind, name}] {
		fn(singleValue(b.file.read(at.offset, at.size)))
	}
}

// A singleValue is a [kv.Reader] that returns the same value for every key. It
// lets the usual readers parse a value that was found outside the tree.
type singleValue []byte

func (v singleValue) Get(string, []byte) ([]byte, error)                    { return v, nil }
func (singleValue) Scan(string, []byte, func(key, value []byte) bool) error { return nil }
