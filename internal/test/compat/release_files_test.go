package compat_test

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/backup"
	"github.com/voxeldb/voxeldb/store/history"
)

// digestAfter returns the digest that the release gives to a world that it alone has played up to a tick.
func digestAfter(t *testing.T, ticks int) string {
	f := newFolder(t)
	f.run(release, fmt.Sprintf("game -sync 1h -until %d world.db", ticks))
	return f.digest(release, "world.db")
}

// wantWhole checks that both builds find a world sound, and give it a digest.
func (f folder) wantWhole(world, digest string) {
	f.t.Helper()
	st.Equal(f.t, "today's digest of "+world, st.FileDigest(f.t, f.path(world)), digest)
	st.Equal(f.t, "the release's digest of "+world, f.digest(release, world), digest)
	f.run(today, "voxeldb verify "+world)
	f.run(release, "voxeldb verify "+world)
}

func TestReleaseAndTodayTakeTurnsOnAClosedWorld(t *testing.T) {
	bothWays(t, func(t *testing.T, one, other build) {
		f := newFolder(t)
		for turn, b := range []build{one, other, one} {
			f.play(b, "world.db", 12*(turn+1))
			f.wantWhole("world.db", digestAfter(t, 12*(turn+1)))
		}
	})
}

func TestReleaseAndTodayContinueEachOthersRewrites(t *testing.T) {
	bothWays(t, func(t *testing.T, one, other build) {
		f, before, after := newFolder(t), digestAfter(t, 12), digestAfter(t, 18)
		f.play(other, "world.db", 12)
		for _, rewrite := range []string{"compact", "salvage", "backup", "migrate --drop-records none/"} {
			f.run(one, "voxeldb "+rewrite+" world.db --force -o new.db")
			f.wantWhole("new.db", before)
			f.play(other, "new.db", 18)
			f.wantWhole("new.db", after)
		}
	})
}

func TestReleaseAndTodayRecoverEachOthersKilledWorlds(t *testing.T) {
	bothWays(t, func(t *testing.T, one, other build) {
		for name, c := range map[string]struct {
			flags               string
			durable, hasJournal bool
		}{
			"journal only":      {"", true, true},
			"amid checkpoints":  {"-cache 100000", true, false},
			"a cache of a byte": {"-cache 1", true, false},
			"sync interval":     {"-sync 1ms", false, false},
		} {
			t.Run(name, func(t *testing.T) {
				f := newFolder(t)
				f.play(one, "world.db", 6)
				acknowledged, err := strconv.Atoi(f.start(one, "game -until 100000 "+c.flags+" world.db", "30").kill(t))
				st.Check(t, err)

				var recovered int
				w := st.Open(t, f.path("world.db"), &store.Options{ReadOnly: true})
				journal := w.Stats().JournalBytes
				st.Check(t, errors.Join(w.View(func(tx *store.Tx) error { return st.Err(tx.Record("tick", &recovered)) }), w.Close()))
				if recovered < 6 || c.durable && recovered < acknowledged || c.hasJournal && journal == 0 {
					t.Fatalf("tick %d was acknowledged, but the world is at %d, with a journal of %d bytes", acknowledged, recovered, journal)
				}
				f.wantWhole("world.db", digestAfter(t, recovered))

				f.play(other, "world.db", recovered+6)
				f.play(one, "world.db", recovered+12)
				f.wantWhole("world.db", digestAfter(t, recovered+12))
			})
		}
	})
}

func TestReleaseAndTodayContinueEachOthersBackupChains(t *testing.T) {
	bothWays(t, func(t *testing.T, one, other build) {
		f := newFolder(t)
		var chain, paths []string
		for i, b := range []build{one, one, other, one} {
			link, since := fmt.Sprint(i, ".backup"), ""
			if i > 0 {
				since = " --since " + chain[i-1]
			}
			f.play(b, "world.db", 6*(i+1))
			f.run(b, "voxeldb backup world.db -o "+link+since)
			chain, paths = append(chain, link), append(paths, f.path(link))

			st.Check(t, st.Err(backup.Restore(t.Context(), backup.Files(paths...), f.path("today.db"), &backup.RestoreOptions{Overwrite: true})))
			f.run(release, "voxeldb restore --force -o release.db "+strings.Join(chain, " "))
			digest := digestAfter(t, 6*(i+1))
			f.wantWhole("today.db", digest)
			f.wantWhole("release.db", digest)
		}
		f.play(release, "today.db", 30)
		f.play(today, "release.db", 30)
		digest := digestAfter(t, 30)
		f.wantWhole("today.db", digest)
		f.wantWhole("release.db", digest)
	})
}

func TestReleaseReadsASchematic(t *testing.T) {
	needRelease(t)
	f := folder{t, unpack(t, "testdata/v2")}
	f.wantWhole("house.vxs", schematicDigest)
}

// newerFormat is how the release names the reason for refusing a file.
const newerFormat = "written by a newer voxeldb: its format version is 2"

// contents returns every file in the folder.
func (f folder) contents() map[string]string {
	files := map[string]string{}
	for _, name := range st.Beside(f.t, f.path("any")) {
		files[name] = string(st.ReadFile(f.t, f.path(name)))
	}
	return files
}

// wantFormatRefused checks that the release refuses some worlds and chains of backups, and
// that it neither changes nor leaves a file.
func (f folder) wantFormatRefused(worlds, chains []string) {
	f.t.Helper()
	f.play(release, "old.db", 1)
	before := f.contents()
	for _, world := range worlds {
		f.wantRefusal(release, "game -until 100 "+world, "ErrNewerFormat")
		for _, command := range []string{
			"info", "digest", "verify", "poke --at 0,0,0 --block 1", "compact", "migrate --drop-records player/",
			"salvage -o new.db", "backup -o new.backup", "restore -o new.db",
		} {
			f.wantRefusal(release, "voxeldb "+command+" "+world, newerFormat)
		}
	}
	for _, chain := range chains {
		for _, command := range []string{"restore --check", "restore -o new.db", "restore --into old.db --from 0,0,0 --to 9,9,9"} {
			f.wantRefusal(release, "voxeldb "+command+" "+chain, newerFormat)
		}
	}
	for name, content := range f.contents() {
		if old, found := before[name]; !found || content != old {
			f.t.Errorf("the release wrote to %s", name)
		}
		delete(before, name)
	}
	st.Equal(f.t, "files that the release removed", len(before), 0)
}

func TestReleaseRefusesItsOwnWorldOnceThatUsesFormat2(t *testing.T) {
	needRelease(t)
	addNether := func(w *store.World) error { return st.Err(w.Dimension("nether", nil)) }
	for name, c := range map[string]struct {
		options store.Options
		use     func(*store.World) error
	}{
		"WAL":               {store.Options{WAL: true}, func(w *store.World) error { return errors.Join(w.Poke(chestAt, stone), w.Poke(chestAt, chest)) }},
		"dimension":         {use: addNether},
		"dropped dimension": {use: func(w *store.World) error { return errors.Join(addNether(w), w.DropDimension("nether")) }},
		"history":           {use: func(w *store.World) error { return w.Update(st.KeepHistory) }},
		"disabled history":  {use: func(w *store.World) error { return errors.Join(w.Update(st.KeepHistory), w.Update(history.Disable)) }},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t)
			f.play(release, "closed.db", 6)
			f.run(release, "voxeldb backup closed.db -o format1.backup")
			w := st.Open(t, f.path("closed.db"), &c.options)
			st.Check(t, c.use(w))
			st.Check(t, errors.Join(os.WriteFile(f.path("crashed.db"), st.ReadFile(t, w.Path()), 0o600), w.Close()))
			f.run(today, "voxeldb backup closed.db -o full.backup")
			f.run(today, "voxeldb backup closed.db -o bare.backup --no-history")
			f.run(today, "voxeldb backup closed.db -o next.backup --since format1.backup")
			f.run(today, "voxeldb restore format1.backup next.backup -o restored.db")
			st.Equal(t, "the restored digest", f.digest(today, "restored.db"), f.digest(today, "closed.db"))
			f.wantFormatRefused([]string{"closed.db", "crashed.db", "restored.db"}, []string{"full.backup", "bare.backup", "format1.backup next.backup"})
		})
	}
}

func TestReleaseRefusesTheFrozenFormat2Files(t *testing.T) {
	needRelease(t)
	f := folder{t, unpack(t, "testdata/v2")}
	f.run(release, "voxeldb restore --check chain1.backup")
	f.wantFormatRefused([]string{"closed.db", "journal.db", "ring.db"}, []string{"full.backup", "bare.backup", "chain1.backup chain2.backup"})
}
