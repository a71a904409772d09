package store

import (
	"context"
	"fmt"
	"runtime"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	"github.com/voxeldb/voxeldb/internal/engine/residency"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/geometry/space"
	"github.com/voxeldb/voxeldb/region"
	"github.com/voxeldb/voxeldb/voxel"
)

// A Token holds parts of a world in memory for one user, such as a player. What
// any token holds is never evicted, and is what [Tx.PeekLoaded] calls loaded.
//
// Chunks, regions, tiles and the box are each held on their own: releasing a
// region leaves a chunk in it that was also acquired. Acquiring again does not
// count twice, but does retry a failed load. Releasing what is not held does
// nothing. A Token is safe for concurrent use, and none of its methods waits.
type Token struct {
	world  *World
	holder *residency.Holder
}

// NewToken returns a token that holds nothing. Its name is for [Stats] and the log.
//
// A token that becomes unreachable while it holds something is logged, and goes
// on holding it until the world is closed.
func (w *World) NewToken(name string) *Token {
	t := &Token{w, &residency.Holder{Name: name, Closed: func() bool { return w.handleErr() != nil }}}
	manager, logger := w.residency, w.logger
	runtime.AddCleanup(t, func(h *residency.Holder) {
		if u, leaked := manager.Abandon(h); leaked {
			logger.Warn("a token was dropped without ReleaseAll, and still holds data", "token", u.Name,
				"chunks", u.Chunks, "regions", u.Regions, "tiles", u.Tiles, "bytes", u.Bytes)
		}
	}, t.holder)
	return t
}

// A Load is the background work that one acquisition started. It may be ignored.
type Load struct {
	path    string
	pending residency.Pending
}

// Poll reports whether the work has ended and, if so, how: nil if everything is
// in memory, or else the first error, such as [ErrCorrupt], [ErrTooLarge] for
// [Options.HeldBytes], or [ErrReleased].
func (l *Load) Poll() (done bool, err error) {
	done, err = l.pending.Poll()
	return done, named(l.path, err)
}

// Wait returns the error of [Load.Poll] once the work has ended, or that of ctx.
// With a generator, waiting inside an Update deadlocks.
func (l *Load) Wait(ctx context.Context) error { return named(l.path, l.pending.Wait(ctx)) }

// AcquireChunk holds the chunk at p with its components and the heights above
// it. If it is absent and there is a [Generator], it is generated.
func (t *Token) AcquireChunk(p chunk.Pos) (*Load, error) {
	at, ok := space.ChunkIn(t.world.Shape(), p)
	if !ok {
		return nil, t.outside("chunk", p)
	}
	return t.holdChunks(residency.Claim{Kind: residency.Chunk, Pos: voxel.Pos(at)}, at.Box())
}

// ReleaseChunk undoes [Token.AcquireChunk].
func (t *Token) ReleaseChunk(p chunk.Pos) {
	at, _ := space.ChunkIn(t.world.Shape(), p)
	t.release(residency.Claim{Kind: residency.Chunk, Pos: voxel.Pos(at)})
}

// AcquireRegion holds every chunk of the region at p that is in the world.
func (t *Token) AcquireRegion(p region.Pos) (*Load, error) {
	at, ok := space.RegionIn(t.world.Shape(), p)
	if !ok {
		return nil, t.outside("region", p)
	}
	return t.holdChunks(residency.Claim{Kind: residency.Region, Pos: voxel.Pos(at)}, at.Box())
}

// ReleaseRegion undoes [Token.AcquireRegion].
func (t *Token) ReleaseRegion(p region.Pos) {
	at, _ := space.RegionIn(t.world.Shape(), p)
	t.release(residency.Claim{Kind: residency.Region, Pos: voxel.Pos(at)})
}

// AcquireTile holds the heightmap tile at p. It loads and generates no chunk.
func (t *Token) AcquireTile(p heightmap.Pos) (*Load, error) {
	var wants []residency.Want
	for _, k := range patchesOf(t.world.dimension.Number, t.world.Shape(), p) {
		wants = append(wants, residency.Want{Key: k})
	}
	if wants == nil {
		return nil, t.outside("tile", p)
	}
	return t.hold(t.tileClaim(p), wants)
}

// ReleaseTile undoes [Token.AcquireTile].
func (t *Token) ReleaseTile(p heightmap.Pos) { t.release(t.tileClaim(p)) }

func (t *Token) tileClaim(p heightmap.Pos) residency.Claim {
	at, _ := space.TileIn(t.world.Shape(), p)
	return residency.Claim{Kind: residency.Tile, Pos: voxel.At(at.X, 0, at.Z)}
}

// HoldBox makes the chunks that b touches the token's box, in place of the last
// one: this is how a player moves. Chunks that enter are loaded from the centre
// outwards, and those that leave are released. The part of b that is outside the
// world is ignored, and an empty b releases the box.
func (t *Token) HoldBox(b voxel.Box) (*Load, error) {
	return t.holdChunks(residency.Claim{Kind: residency.Box}, b)
}

// ReleaseAll releases everything that the token holds. It may then be used again.
func (t *Token) ReleaseAll() {
	t.world.residency.ReleaseAll(t.holder)
	runtime.KeepAlive(t)
}

func (t *Token) holdChunks(claim residency.Claim, b voxel.Box) (*Load, error) {
	spans, err := space.Split(t.world.Shape(), b)
	if err == nil {
		err = t.world.residency.CheckCount(space.CountChunks(spans))
	}
	if err != nil {
		return nil, t.fail(err)
	}
	wants := make([]residency.Want, 0, space.CountChunks(spans))
	for piece := range space.Pieces(spans) {
		if !piece.Again {
			wants = append(wants, residency.Want{Key: t.world.dimension.Number.At(item.Cells, piece.Chunk), Distance: piece.Distance(b)})
		}
	}
	return t.hold(claim, wants)
}

func (t *Token) hold(claim residency.Claim, wants []residency.Want) (*Load, error) {
	pending, err := t.world.residency.Hold(t.holder, claim, wants)
	if err != nil {
		return nil, t.fail(err)
	}
	return &Load{t.world.path, pending}, nil
}

func (t *Token) release(claim residency.Claim) {
	t.world.residency.Release(t.holder, claim)
	runtime.KeepAlive(t)
}

func (t *Token) outside(what string, p fmt.Stringer) error {
	return t.fail(fmt.Errorf("%s %v is %w (%v)", what, p, ErrOutOfBounds, t.world.Shape()))
}

func (t *Token) fail(err error) error {
	return named(t.world.path, fmt.Errorf("token %q: %w", t.holder.Name, err))
}
