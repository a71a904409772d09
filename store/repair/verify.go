package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv/pages"
	"github.com/voxeldb/voxeldb/store"
)

// VerifyOptions say how to verify a world. Nil is the zero value.
type VerifyOptions struct {
	// Limit is how many findings to list: 1000 by default, and all if negative.
	Limit       int
	LockTimeout time.Duration  // as in [store.Options]
	Progress    store.Progress // may be nil
}

// A Report is what [Verify] found.
type Report struct {
	Commit  uint64 `json:"commit"` // the last commit, or 0 if it cannot be read
	Content        // counts what can be read

	Damage      []Finding `json:"damage"` // the first [VerifyOptions.Limit]; empty in a sound world
	DamageTotal int64     `json:"damageTotal"`
}

// Verify reads the whole world at path, and reports all the damage that it can
// reach. It checks the pages and the freelist, every checksum, the journal and
// the index, that the file holds nothing unlisted, and the components, heights
// and stored ids against the cells, and the parts of the history against each other. A world that crashed is not damaged. It covers
// every dimension, but none that was dropped. A world in PostgreSQL has no pages to check, and may be in use.
//
// Damage is not an error: that is for a file that is missing, locked, or not a
// world of this format. Verify takes the memory that the journal does when the
// world is opened, and a few bytes for each page.
func Verify(ctx context.Context, path string, opts *VerifyOptions) (*Report, error) {
	const defaultLimit = 1000
	var o VerifyOptions
	if opts != nil {
		o = *opts
	}
	v := verifier{ctx: ctx, limit: cmp.Or(o.Limit, defaultLimit), progress: o.Progress}
	v.Damage = []Finding{}
	if dburl.Is(path) {
		return backend.Read(ctx, path, v.runHosted)
	}
	if err := withFile(path, o.LockTimeout, func(f *file) error { return named(path, v.run(f)) }); err != nil {
		return nil, err
	}
	return &v.Report, nil
}

type verifier struct {
	Report
	ctx         context.Context
	limit       int
	progress    store.Progress
	fingerprint *fingerprint // accumulates a hash of the content; may be nil

	tree   *tree
	header disk.Header
	state  disk.State
	index  index.Tree
	// replayed holds the items that the journal changes, with those changes applied.
	// It is nil if the journal cannot be replayed. Items are then not checked
	// against each other, since they may be from different commits.
	replayed map[item.Key]cache.Replayed

	// layout has the journal applied, if that can be replayed.
	layout
	tableKnown bool

	// These fields record what the walk through the index has seen.
	nodes             map[uint64]bool
	items, tombstones uint64
	hasGaps           bool
}

func (v *verifier) note(f Finding) {
	if v.DamageTotal++; v.limit < 0 || len(v.Damage) < v.limit {
		v.Damage = append(v.Damage, f)
	}
}

// noteAbout notes a finding about an item, unless its dimension has been dropped.
func (v *verifier) noteAbout(k item.Key, problem Problem, format string, args ...any) {
	if !v.dropped(k.Dimension()) {
		v.note(v.about(k, problem, format, args...))
	}
}

// passes reports whether err is nil. If it is not, it notes err as damage to a part.
func (v *verifier) passes(kind Kind, err error) bool {
	if err != nil {
		v.note(damageTo(kind, err))
	}
	return err == nil
}

func (v *verifier) run(f *file) error {
	if err := f.Recognize(); err != nil {
		return cmp.Or(f.firstError, err)
	}
	for _, err := range f.Damage {
		v.passes(File, err)
	}
	if len(f.States) > 0 {
		err := v.checkTree(&tree{state: f.States[0]})
		if errors.Is(err, errs.ErrNotWorld) && len(f.States) == 1 && !v.tree.hasUnknownBucket(v.ctx) {
			// After "bbolt compact", only the newer meta page may lead to the world.
			v.passes(Meta, errNoTree)
		} else if err != nil {
			return err
		}
	}
	if f.firstError != nil {
		v.passes(File, fmt.Errorf("the disk cannot read %d of its pages; %w", len(f.unreadable), f.firstError))
	}
	return v.ctx.Err()
}

func (v *verifier) checkTree(t *tree) error {
	v.tree = t
	header, headerErr := disk.ReadHeader(v.tree)
	if headerErr != nil && !errors.Is(headerErr, errs.ErrCorrupt) {
		return headerErr
	}
	if err := v.checkPages(); err != nil {
		return err
	}
	v.passes(Meta, headerErr)
	_, err := journal.ReadHead(v.tree)
	headIntact := v.passes(Meta, err)
	end, _ := readEnd(v.tree, header.ID, headerErr == nil)
	v.header, v.Shape, v.Commit = header, header.Shape, end.last()
	headIntact = v.passes(Journal, end.ringDamage) && headIntact
	if v.state, err = disk.ReadState(v.tree); !v.passes(Meta, err) {
		return nil
	}
	if headIntact && max(v.state.Checkpoint, v.state.Index.Commit) > v.Commit {
		headIntact = v.passes(Meta, fmt.Errorf("the journal's head, commit %d, is behind what is stored", v.Commit))
	}
	v.index = index.Tree{Root: v.state.Index, Reader: v.tree, Cache: index.NewCache(indexCacheBytes)}
	v.checkJournal(end, headIntact)
	if err := v.checkItems(); err != nil {
		return err
	}
	return v.checkValues()
}

func (v *verifier) checkPages() error {
	if v.tree.state == nil {
		return nil
	}
	reportAs := func(kind Kind) func(error) error {
		return func(err error) error {
			v.passes(kind, err)
			return nil
		}
	}
	_, err := v.tree.state.Walk(v.ctx, pages.Visitor{Damage: reportAs(File), FreelistDamage: reportAs(Freelist)})
	return err
}
