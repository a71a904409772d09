package repair

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/backend"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
	"github.com/voxeldb/voxeldb/internal/base/idset"
	"github.com/voxeldb/voxeldb/internal/base/progress"
	"github.com/voxeldb/voxeldb/internal/batch"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/index"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// SalvageOptions say how to salvage a world. Nil is the zero value.
type SalvageOptions struct {
	Overwrite bool // as in [store.WriteOptions]
	// Shape is used only if the file has lost that of its main dimension.
	Shape       schema.Shape
	LockTimeout time.Duration  // as in [store.Options]
	Progress    store.Progress // may be nil
}

// A Result is what [Salvage] did.
type Result struct {
	Commit  uint64 `json:"commit"` // the last commit that the damaged file has any sign of
	Content        // of the new world

	// Losses is everything in which the new world may differ from that commit.
	// It is never cut short, and is empty if the two are the same.
	Losses []Finding `json:"losses"`
}

// Salvage writes all that is intact in the world at path to a new world at
// output, with the journal replayed, and the index and the heights rebuilt. The
// file appears only once it has passed [Verify] and holds what was recovered.
// It is another world: backups and cursors of the old one do not lead to it.
//
// A chunk that is lost is absent in the new world, and its components go with
// it. Where the file still has an older version of something lost, that is kept,
// and listed as [Stale]. Memory grows with the number of damaged items.
//
// Every dimension is salvaged, but none that was dropped. One that has lost its entry
// in the table of dimensions gets a new name and no bounds, and is listed as [Partial].
//
// History is kept, under the same commit numbers. But if anything at all is listed, the past
// before the salvage may be wrong, so it can no longer be shown or undone, and [History] is
// listed too. A history whose state is lost starts afresh, or is off.
func Salvage(ctx context.Context, path, output string, opts *SalvageOptions) (*Result, error) {
	s := salvage{Result: Result{Losses: []Finding{}}, dimensions: []string{""}}
	if opts != nil {
		s.SalvageOptions = *opts
	}
	if dburl.Is(path) {
		return nil, named(path, errors.New("salvage searches the pages of a file, and a world in PostgreSQL has none; restore it from a backup"))
	}
	if err := backend.CheckApart(ctx, output, path); err != nil {
		return nil, err
	}
	if err := withFile(path, s.LockTimeout, func(f *file) error { return s.run(ctx, f, path, output) }); err != nil {
		return nil, err
	}
	return &s.Result, nil
}

type salvage struct {
	SalvageOptions
	Result
	fingerprint fingerprint
	dimensions  []string // the names that the new world was given
	done, total int64
}

func (s *salvage) note(f Finding) { s.Losses = append(s.Losses, f) }

func (s *salvage) run(ctx context.Context, f *file, path, output string) error {
	const name = "salvaged.db"
	staged, err := backend.Begin(ctx, output, s.Overwrite)
	if err != nil {
		return err
	}
	defer staged.Discard()
	staged.AsPrivateAs(path)
	r, err := s.prepare(ctx, f)
	if err != nil {
		return named(path, err)
	}
	options := &store.WriteOptions{Progress: s.phase(1)}
	bridge.SetStart(options, r.start)
	err = store.Build(ctx, staged.Path(name), r.Shape, options, func(w *store.World) error {
		if err := s.fill(w, r); err != nil {
			return err
		}
		return s.finishHistory(ctx, w, r)
	})
	if err == nil {
		err = s.check(ctx, staged.Path(name))
	}
	if err != nil {
		return named("writing "+staged.Dest(), err)
	}
	return staged.Publish(name)
}

// phase returns the progress callback for phase n: 0 is recovering, 1 is writing
// and 2 is checking.
func (s *salvage) phase(n int) store.Progress { return progress.Phase(s.Progress, n, 3) }

func (s *salvage) prepare(ctx context.Context, f *file) (*salvager, error) {
	b, err := findBaseline(ctx, f)
	if err != nil {
		return nil, err
	}
	header, found := b.header()
	shape := header.Shape
	if b.noIndex != nil && len(b.seals()) == 0 {
		return nil, errors.Join(ctx.Err(), b.emptyError())
	}
	if !found {
		shape = s.Shape
		s.note(Finding{Problem: Lost, Place: Place{Kind: Meta}, Detail: fmt.Sprintf("the shape is lost; the new world has (%v)", shape)})
	}
	r := &salvager{baseline: b, note: s.note}
	r.Shape = shape
	s.Commit, s.total = r.readJournal(), int64(b.state.Index.Items)
	const implausible = 1 << 61 // no world comes near this commit, and the next must not overflow
	if b.version >= disk.HistoryVersion && s.Commit < implausible {
		r.start = s.Commit
	}
	return r, nil
}

func (s *salvage) fill(w *store.World, r *salvager) error {
	if err := bridge.RaiseFormat(w, r.version); err != nil {
		return err
	}
	out, nodes, progress := batch.New(w), index.NewCache(indexCacheBytes), s.phase(0)
	r.keep = func(k item.Key, v item.Value) error {
		if s.done++; progress != nil {
			progress(s.done, s.total)
		}
		err := out.Add(v.MemoryBytes(), func(tx *store.Tx) error { return s.put(tx, r.layout, k, v) })
		if err == nil && k.Kind() == item.Dimensions {
			s.dimensions = r.Table.Names()
			return out.Flush() // a transaction keeps the shapes that it has met
		}
		return err
	}
	for kind := range salvagedKinds() {
		if err := r.recoverKind(kind, nodes); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (s *salvage) put(tx *store.Tx, l layout, k item.Key, v item.Value) error {
	tx, err := tx.In(l.nameOf(k.Dimension()))
	if err != nil {
		return err
	}
	if k.Kind() == item.Components {
		if stored, err := tx.HasChunk(k.Pos()); !stored {
			s.note(l.about(k, Lost, "they are intact, but there is no chunk to hold them"))
			return err
		}
	}
	s.add(k, v)
	s.fingerprint.add(k, v)
	switch v := v.(type) {
	case *chunk.Chunk:
		return tx.SetChunk(k.Pos(), v)
	case *idset.Set:
		var ids []voxel.BlockID
		for id := range math.MaxUint16 + 1 {
			if v.Has(voxel.BlockID(id)) {
				ids = append(ids, voxel.BlockID(id))
			}
		}
		return bridge.NoteStored(tx, ids)
	}
	bridge.Put(tx, k, v)
	return nil
}

// check verifies the new world, and compares it with what was put in it.
func (s *salvage) check(ctx context.Context, path string) error {
	v := verifier{ctx: ctx, limit: 1, progress: s.phase(2), fingerprint: new(fingerprint)}
	switch err := withFile(path, 0, v.run); {
	case err != nil:
		return err
	case v.DamageTotal > 0:
		return fmt.Errorf("the new world fails its check: %v", v.Damage[0])
	case v.Content != s.Content || *v.fingerprint != s.fingerprint || !slices.Equal(v.Table.Names(), s.dimensions):
		return errors.New("the new world does not hold what was recovered")
	}
	return nil
}
