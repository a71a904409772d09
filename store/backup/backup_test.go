package backup_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/heightmap"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var stone, chest = voxel.Block(1), voxel.Block(9)

func newWorld(t *testing.T, o *store.Options) *store.World {
	return st.Open(t, st.Path(t, "world.db"), o)
}

// A taken is a backup in a file.
type taken struct {
	backup.Info
	path, digest string
}

func take(t *testing.T, w *store.World, name string, since *taken) *taken {
	t.Helper()
	b, o := &taken{path: st.Path(t, name), digest: st.Digest(t, w)}, &backup.Options{}
	if since != nil {
		info, err := backup.Stat(since.path)
		st.Check(t, err)
		o.Since = &info
	}
	var err error
	b.Info, err = backup.WriteFile(t.Context(), w, b.path, o)
	st.Check(t, err)
	return b
}

func linksOf(backups ...*taken) (links []backup.Link) {
	for _, b := range backups {
		links = append(links, backup.Link{Name: b.path})
	}
	return links
}

func restore(t *testing.T, links []backup.Link) string {
	t.Helper()
	path := st.Path(t, "restored.db")
	st.Check(t, st.Err(backup.Restore(t.Context(), links, path, nil)))
	return path
}

// wantRefused checks that Check and Restore agree, name the files, and leave nothing.
func wantRefused(t *testing.T, links []backup.Link, want error, says ...string) {
	t.Helper()
	path := st.Path(t, "restored.db")
	for _, err := range []error{st.Err(backup.Check(t.Context(), links, nil)), st.Err(backup.Restore(t.Context(), links, path, nil))} {
		st.WantErr(t, err, want)
		for _, text := range says {
			if !strings.Contains(err.Error(), text) {
				t.Fatalf("%q does not say %q", err, text)
			}
		}
	}
	st.Equal(t, "files left", len(st.Beside(t, path)), 0)
}

func churn(r *rand.Rand) func(*store.Tx) error {
	return func(tx *store.Tx) (err error) {
		for range 6 {
			p, key := voxel.At(r.IntN(3)*40-40, r.IntN(3)*40, r.IntN(2)), string(rune('a'+r.IntN(3)))
			err = errors.Join(err, []func() error{
				func() error { return tx.Poke(p, voxel.Block(voxel.BlockID(r.IntN(3)))) },
				func() error { return tx.Poke(p, stone) },
				func() error { return tx.DeleteChunk(chunk.Of(p)) },
				func() error { return tx.SetComponent(p, key, r.Int()) },
				func() error { return tx.SetRecord(key, r.Int()) },
				func() error { return tx.DeleteRecord(key) },
				func() error { return st.Err(tx.RegisterBlock(schema.BlockType{Name: key})) },
			}[r.IntN(7)]())
		}
		return err
	}
}

func surfaces(t *testing.T, path string) (all [2]heightmap.Tile) {
	st.Read(t, path, func(tx *store.Tx) {
		for i := range all {
			tile, _, err := tx.Tile(heightmap.Pos{X: -i})
			st.Check(t, err)
			all[i] = *tile
		}
	})
	return all
}

func TestAnyPrefixOfAChainRestoresItsCommitFromLinksInAnyOrder(t *testing.T) {
	r, o := rand.New(rand.NewPCG(1, 1)), &store.Options{Shape: schema.Tiny, SyncInterval: time.Hour}
	w := newWorld(t, o)
	chain := []*taken{take(t, w, "full", nil)}
	for i := range 24 {
		for range r.IntN(3) {
			st.Check(t, w.Update(churn(r)))
		}
		if i%5 == 0 {
			st.Check(t, w.Close())
			w = st.Open(t, w.Path(), o)
		}
		since := chain[max(0, len(chain)-1-r.IntN(2))] // they may overlap
		if i == 15 {
			since = nil // a later full one supersedes the rest
		}
		chain = append(chain, take(t, w, "next", since))
		links, copied := linksOf(chain...), st.Path(t, "copy.db")
		r.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
		restored := restore(t, links)
		st.Equal(t, "digest", st.FileDigest(t, restored), chain[i+1].digest)
		st.Check(t, st.Err(w.CopyTo(t.Context(), copied, nil)))
		st.Equal(t, "heights match", surfaces(t, restored) == surfaces(t, copied), true)
	}
}

func TestAWorldFileCanStartAChainAndARestoredWorldCanContinueIt(t *testing.T) {
	w, base := newWorld(t, nil), &taken{path: st.Path(t, "base.db")}
	st.Check(t, errors.Join(w.Poke(voxel.Pos{}, stone), st.Err(w.CopyTo(t.Context(), base.path, nil)), w.Poke(voxel.At(99, 0, 0), stone)))
	first := take(t, w, "first", base)
	restored := st.Open(t, restore(t, linksOf(first, base)), nil)
	st.Check(t, restored.Update(func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) }))
	second := take(t, restored, "second", first)
	st.Equal(t, "digest", st.FileDigest(t, restore(t, linksOf(base, first, second))), second.digest)
}

func TestAnIncrementalBackupFollowsWhatChanged(t *testing.T) {
	w := st.Open(t, st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 20, 2, 20))), nil)
	full := take(t, w, "full", nil)
	for i := range 100 {
		st.Check(t, w.Poke(voxel.At(i%10+27, 63, i/10), chest))
	}
	if next := take(t, w, "next", full); next.Bytes*100 > full.Bytes || next.Bytes != int64(len(st.ReadFile(t, next.path))) {
		t.Errorf("%d bytes follow a full backup of %d", next.Bytes, full.Bytes)
	}
}

func TestChainsThatDoNotJoinUpAreRefusedByName(t *testing.T) {
	w, other := newWorld(t, nil), newWorld(t, nil)
	var chain []*taken
	var last *taken
	for i, name := range []string{"full", "monday", "tuesday"} {
		st.Check(t, w.Poke(voxel.At(i, 0, 0), stone))
		last = take(t, w, name, last)
		chain = append(chain, last)
	}
	full, monday, tuesday := chain[0], chain[1], chain[2]
	wantRefused(t, linksOf(full, tuesday), backup.ErrGap, "full ends at commit 1", "tuesday starts after commit 2")
	wantRefused(t, linksOf(tuesday, monday), backup.ErrGap, "monday", "no full backup")
	wantRefused(t, linksOf(full, take(t, other, "stranger", nil)), backup.ErrOtherWorld, "stranger")

	fork := st.Open(t, restore(t, linksOf(full)), nil)
	st.Check(t, errors.Join(fork.Poke(voxel.At(0, 1, 0), chest), fork.Poke(voxel.At(0, 2, 0), chest)))
	wantRefused(t, linksOf(full, monday, take(t, fork, "forked", full)), backup.ErrDiverged, "monday", "forked")
	st.WantErr(t, st.Err(backup.Write(t.Context(), fork, io.Discard, &backup.Options{Since: &monday.Info})), backup.ErrDiverged)
	st.WantErr(t, st.Err(backup.Write(t.Context(), other, io.Discard, &backup.Options{Since: &monday.Info})), backup.ErrOtherWorld)

	text := st.Path(t, "notes.txt")
	st.Check(t, os.WriteFile(text, []byte("not a backup at all, but long enough"), 0o600))
	wantRefused(t, backup.Files(text), backup.ErrNotBackup, "notes.txt")
}

func TestEveryTruncationAndEveryFlippedByteIsRefused(t *testing.T) {
	w := newWorld(t, nil)
	st.Check(t, w.Update(func(tx *store.Tx) error { return errors.Join(tx.SetRecord("a", 1), tx.SetRecord("b", 2)) }))
	whole := st.ReadFile(t, take(t, w, "full", nil).path)
	link := func(data []byte) []backup.Link {
		return []backup.Link{{Name: "nightly", Reader: bytes.NewReader(data)}}
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		for says, data := range map[string][]byte{"truncated": whole[:i], "altered": flipped} {
			_, err := backup.Check(t.Context(), link(data), nil)
			if !errors.Is(err, store.ErrCorrupt) || !strings.HasPrefix(err.Error(), "nightly: ") || !strings.Contains(err.Error(), says) {
				t.Fatalf("%s at byte %d: %v", says, i, err)
			}
		}
	}
	cut := st.Path(t, "cut")
	st.Check(t, os.WriteFile(cut, whole[:len(whole)-1], 0o600))
	wantRefused(t, backup.Files(cut), store.ErrCorrupt, "cut", "truncated")
	st.WantErr(t, st.Err(backup.Stat(cut)), store.ErrCorrupt)
	st.WantErr(t, st.Err(backup.Check(t.Context(), link(append(whole, 0)), nil)), store.ErrCorrupt)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestAStalledBackupHoldsUpNothingAndIsStillOneCommit(t *testing.T) {
	w := st.Open(t, st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 15, 1, 15))), &store.Options{CacheBytes: 1 << 20})
	st.Check(t, w.Poke(voxel.Pos{}, chest)) // only in the cache and the journal
	want := st.Digest(t, w)
	var out bytes.Buffer
	double := sync.OnceFunc(func() {
		for z := range 30 {
			st.Check(t, w.Update(st.FillRough(st.Box(0, 0, z, 15, 1, z+1))))
		}
		st.Equal(t, "the world has changed", st.Digest(t, w) != want, true)
	})
	st.Check(t, st.Err(backup.Write(t.Context(), w, writerFunc(func(p []byte) (int, error) { double(); return out.Write(p) }), nil)))
	st.Equal(t, "digest", st.FileDigest(t, restore(t, []backup.Link{{Name: "pipe", Reader: &out}})), want)
}

func TestABackupTakenWhileAnItemMovesHasItOnce(t *testing.T) {
	w := newWorld(t, &store.Options{SyncInterval: time.Millisecond, CacheBytes: 1})
	st.Check(t, w.Update(func(tx *store.Tx) error { return tx.SetRecord("player", "sword") }))
	ctx, stop := context.WithCancel(t.Context())
	var moving sync.WaitGroup
	moving.Go(func() {
		for ctx.Err() == nil {
			st.Check(t, w.Update(func(tx *store.Tx) error {
				var held, stored string
				return errors.Join(st.Err(tx.Record("player", &held)), st.Err(tx.Component(voxel.Pos{}, "chest", &stored)),
					tx.SetRecord("player", stored), tx.SetComponent(voxel.Pos{}, "chest", held))
			}))
		}
	})
	defer moving.Wait()
	defer stop()
	var chain []*taken
	for last := (*taken)(nil); len(chain) < 8; chain = append(chain, last) {
		last = take(t, w, "next", last)
		st.Read(t, restore(t, linksOf(append(chain, last)...)), func(tx *store.Tx) {
			st.Equal(t, "commit", tx.Cursor(), last.Cursor)
			var held, stored string
			st.Check(t, errors.Join(st.Err(tx.Record("player", &held)), st.Err(tx.Component(voxel.Pos{}, "chest", &stored))))
			st.Equal(t, "swords", held+stored, "sword")
		})
	}
}

func TestABackupThatFailsSaysSoAndReplacesNothing(t *testing.T) {
	w := newWorld(t, nil)
	st.Check(t, w.Poke(voxel.Pos{}, stone))
	st.WantErr(t, st.Err(backup.Write(t.Context(), w, writerFunc(func([]byte) (int, error) { return 0, syscall.ENOSPC }), nil)), syscall.ENOSPC)
	old := take(t, w, "old", nil)
	before := st.ReadFile(t, old.path)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	st.WantErr(t, st.Err(backup.WriteFile(cancelled, w, old.path, &backup.Options{Overwrite: true})), context.Canceled)
	st.WantErr(t, st.Err(backup.WriteFile(t.Context(), w, old.path, nil)), fs.ErrExist)
	st.WantErr(t, st.Err(backup.WriteFile(t.Context(), w, w.Path(), &backup.Options{Overwrite: true})), fs.ErrExist)
	st.WantErr(t, st.Err(backup.Restore(t.Context(), linksOf(old), old.path, &backup.RestoreOptions{Overwrite: true})), fs.ErrExist)
	st.WantErr(t, st.Err(backup.Restore(t.Context(), linksOf(old), w.Path(), &backup.RestoreOptions{Overwrite: true})), store.ErrLocked)
	st.Equal(t, "the old backup is intact", bytes.Equal(st.ReadFile(t, old.path), before), true)
}
