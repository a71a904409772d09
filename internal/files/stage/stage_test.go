package stage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/files/flock"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) || strings.Contains(err.Error(), ".voxeldb-stage") {
		t.Errorf("got %v, want %q without a staging path", err, target)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Name())
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the directory has %q, want %q", got, want)
	}
}

// staged returns a Stage whose file "f" holds "new".
func staged(t *testing.T, dest string, overwrite bool) *Stage {
	t.Helper()
	s, err := Begin(dest, overwrite)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	write(t, s.Path("f"), "new")
	return s
}

func TestFileAppearsOnlyWhenPublished(t *testing.T) {
	for _, name := range []string{"w.db", strings.Repeat("n", 255)} {
		for _, overwrite := range []bool{false, true} {
			dir := t.TempDir()
			dest := filepath.Join(dir, name)
			s := staged(t, dest, overwrite)
			wantEntries(t, dir, filepath.Base(s.dir.path))
			must(t, s.Publish("f"))
			must(t, s.Close())
			wantEntries(t, dir, name)
			wantContent(t, dest, "new")
		}
	}
}

func TestCloseWithoutPublishLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	dest := filepath.Join(dir, "w.db")
	write(t, dest, "old")
	s := staged(t, dest, true)
	must(t, os.MkdirAll(s.Path("a/b"), 0o777))
	must(t, s.Close())
	wantEntries(t, dir, "w.db")
	wantContent(t, dest, "old")
}

func TestRelativeDestinationSurvivesAChangeOfDirectory(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	s := staged(t, "w.db", false)
	t.Chdir(t.TempDir())
	must(t, s.Publish("f"))
	wantContent(t, filepath.Join(dir, "w.db"), "new")
}

func TestExistingFileIsReplacedOnlyOnRequest(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "w.db")
	cautious, forceful := staged(t, dest, false), staged(t, dest, true)
	write(t, dest, "old")
	_, err := Begin(dest, false)
	wantError(t, err, fs.ErrExist)
	wantError(t, cautious.Publish("f"), fs.ErrExist)
	wantContent(t, dest, "old")
	must(t, forceful.Publish("f"))
	wantContent(t, dest, "new")
}

func TestImpossibleDestinationFailsEarly(t *testing.T) {
	dir := t.TempDir()
	for _, overwrite := range []bool{false, true} {
		for _, dest := range []string{dir, dir + string(filepath.Separator)} {
			_, err := Begin(dest, overwrite)
			wantError(t, err, errDirectory)
		}
		for _, dest := range []string{filepath.Join(dir, "no", "w.db"), filepath.Join(dir, "no") + "/"} {
			_, err := Begin(dest, overwrite)
			wantError(t, err, fs.ErrNotExist)
		}
		if _, err := Begin("", overwrite); err == nil {
			t.Error("an empty name was accepted")
		}
	}
	wantEntries(t, dir)
}

func TestOneOfManyRacersWins(t *testing.T) {
	dir := t.TempDir()
	dest := filepath.Join(dir, "w.db")
	results := make([]error, 16)
	var racers sync.WaitGroup
	for i := range results {
		racers.Go(func() {
			s, err := Begin(dest, false)
			if err == nil {
				err = errors.Join(os.WriteFile(s.Path("f"), []byte(strconv.Itoa(i)), 0o666), s.Publish("f"), s.Close())
			}
			results[i] = err
		})
	}
	racers.Wait()
	winner := slices.Index(results, nil)
	for i, err := range results {
		if i != winner {
			wantError(t, err, fs.ErrExist)
			if strings.Contains(err.Error(), "clean up") { // A directory that is not empty is an ErrExist too.
				t.Error(err)
			}
		}
	}
	wantContent(t, dest, strconv.Itoa(winner))
	wantEntries(t, dir, "w.db")
}

func TestMoveNeverOverwritesWithOrWithoutHardLinks(t *testing.T) {
	noLinks := func(string, string) error { return errors.ErrUnsupported }
	for _, link := range []func(string, string) error{os.Link, noLinks} {
		dir := t.TempDir()
		from, to := filepath.Join(dir, "from"), filepath.Join(dir, "to")
		wantError(t, moveNew(from, to, link), fs.ErrNotExist)
		write(t, from, "first")
		must(t, moveNew(from, to, link))
		wantEntries(t, dir, "to")
		write(t, from, "second")
		wantError(t, moveNew(from, to, link), fs.ErrExist)
		wantContent(t, to, "first")
	}
}

func TestBeginRemovesOnlyAbandonedDirectories(t *testing.T) {
	dir := t.TempDir()
	dest := filepath.Join(dir, "w.db")
	live, killed, other := staged(t, dest, false), staged(t, dest, false), staged(t, dest+"2", false)
	must(t, flock.Close(killed.dir.lock))
	must(t, flock.Close(other.dir.lock))

	prefix := namePrefix(dest)
	killedEarly, lookalike, renamed := prefix+"0000000000000000", prefix+"1111111111111111", prefix+"keep"
	for _, name := range []string{killedEarly, lookalike, renamed} {
		must(t, os.Mkdir(filepath.Join(dir, name), 0o777))
	}
	write(t, filepath.Join(dir, lookalike, "notes"), "mine")
	write(t, filepath.Join(dir, renamed, lockName), "")

	must(t, staged(t, dest, false).Close())
	wantEntries(t, dir, filepath.Base(live.dir.path), filepath.Base(other.dir.path), lookalike, renamed)
	wantContent(t, live.Path("f"), "new")
	wantContent(t, filepath.Join(dir, lookalike, "notes"), "mine")
}

// openBriefly opens a file for a second of a bubble's time, and then calls last.
func openBriefly(t *testing.T, path string, last func()) {
	t.Helper()
	f, err := os.Open(path)
	must(t, err)
	time.AfterFunc(time.Second, func() { last(); _ = f.Close() })
	t.Cleanup(func() { time.Sleep(2 * time.Second) })
}

func TestFilesThatAreOpenForAMomentFailNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		dest := filepath.Join(dir, "w.db")
		write(t, dest, "old")
		s := staged(t, dest, true)
		openBriefly(t, dest, func() {})
		must(t, s.Publish("f"))
		wantContent(t, dest, "new")
		openBriefly(t, s.Path(lockName), func() {})
		must(t, s.Close())

		folder, err := BeginFolder(filepath.Join(dir, "save"), false, nil)
		must(t, err)
		must(t, folder.WriteFile("level", []byte("new")))
		openBriefly(t, folder.path("level"), func() {})
		_, err = folder.Publish()
		must(t, err)
		folder.Discard()
		wantEntries(t, dir, "save", "w.db")
	})
}

func TestAFileThatIsWrittenWhilePublishWaitsIsKept(t *testing.T) {
	if runtime.GOOS != "windows" {
		t.Skip("the file stays locked")
	}
	synctest.Test(t, func(t *testing.T) {
		dest := filepath.Join(t.TempDir(), "w.db")
		write(t, dest, "old")
		s := staged(t, dest, true)
		openBriefly(t, dest, func() { write(t, dest, "a commit") })
		wantError(t, s.Publish("f"), errs.ErrLocked)
		wantContent(t, dest, "a commit")
	})
}

func TestTidyLeavesTheBackupOfARunningReplacement(t *testing.T) {
	dir := t.TempDir()
	dest := filepath.Join(dir, "w.db")
	write(t, dest, "old")
	s := staged(t, dest, true)
	kept, err := s.KeepOriginal()
	must(t, err)
	Tidy(dest)
	wantContent(t, kept, "old")
	must(t, flock.Close(s.dir.lock))
	Tidy(dest)
	wantEntries(t, dir, "w.db")
}
