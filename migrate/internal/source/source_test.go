package source_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

var check = storetest.Check

// zipOf returns a zip whose files hold "in " and their names.
func zipOf(t testing.TB, method uint16, names ...string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range names {
		file, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		check(t, err)
		if !strings.HasSuffix(name, "/") {
			_, err = io.WriteString(file, "in "+name)
			check(t, err)
		}
	}
	check(t, w.Close())
	return archive.Bytes()
}

func folderOf(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		path := filepath.Join(dir, name)
		check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("in "+name), 0o600)))
	}
	return dir
}

func saved(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "download")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func root(t *testing.T, path string) *source.Entry {
	t.Helper()
	tree, err := source.Open(path)
	check(t, err)
	t.Cleanup(tree.Close)
	return tree.Root
}

func find(t *testing.T, e *source.Entry, path string) *source.Entry {
	t.Helper()
	found, err := findPath(e, path)
	check(t, err)
	return found
}

func findPath(e *source.Entry, path string) (_ *source.Entry, err error) {
	for name := range strings.SplitSeq(path, "/") {
		if e, err = e.Find(name); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func lists(t *testing.T, e *source.Entry, want ...string) {
	t.Helper()
	entries, err := e.List()
	check(t, err)
	var got []string
	for _, c := range entries {
		got = append(got, c.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", e, got, want)
	}
}

func TestFoldersAndZipsReadAlike(t *testing.T) {
	names := []string{"Region/R.0.MCA", "level.dat", "Region/._R.0.MCA", "__MACOSX/x", ".DS_Store", "DIM1/deep/r.1.mca"}
	const want = "in Region/R.0.MCA"
	for _, path := range []string{folderOf(t, names...), saved(t, zipOf(t, zip.Store, names...)), saved(t, zipOf(t, zip.Deflate, names...))} {
		top := root(t, path)
		lists(t, top, "DIM1", "Region", "level.dat")
		e := find(t, top, "region/r.0.mca")
		if got := filepath.ToSlash(e.String()); !strings.EqualFold(got, filepath.ToSlash(path)+"/Region/R.0.MCA") || e.Size() != int64(len(want)) {
			t.Errorf("found %s, of %d bytes", got, e.Size())
		}
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				if got, err := e.ReadAll(e.Size()); err != nil || string(got) != want {
					t.Errorf("read %q, %v", got, err)
				}
			})
		}
		readers.Wait()

		file, err := e.OpenAt(100)
		check(t, err)
		part := make([]byte, 6)
		_, err = file.ReadAt(part, 3)
		if check(t, errors.Join(err, file.Close())); string(part) != "Region" {
			t.Errorf("read %q at 3", part)
		}
		if _, err := e.ReadAll(e.Size() - 1); !errors.Is(err, errs.ErrTooLarge) || !strings.Contains(err.Error(), e.String()) {
			t.Errorf("over the limit: got %v", err)
		}
		for _, missing := range []string{"nothing", "level.dat/x", "Region/..", ""} {
			if _, err := findPath(top, missing); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("finding %q: got %v", missing, err)
			}
		}
		nearest, err := top.Search(5, func(c *source.Entry) bool { return strings.HasSuffix(strings.ToLower(c.Name()), ".mca") })
		if err != nil || len(nearest) != 1 || nearest[0].Name() != "R.0.MCA" {
			t.Errorf("the search gave %v, %v", nearest, err)
		}
	}
}

func TestZipNamesAreTidiedAndTheTopFolderIsEntered(t *testing.T) {
	top := root(t, saved(t, zipOf(t, zip.Deflate, "save/", `save\region\a`, "/save/./b", "../save/c", "save/empty/", "__MACOSX/save/._b")))
	lists(t, top, "b", "c", "empty", "region")
	lists(t, find(t, top, "region"), "a")
	above := top.Parent()
	lists(t, above, "save")
	if above.Parent() != nil {
		t.Error("the zip has a parent")
	}
}

func TestOneFileReachesItsSiblingsAndParents(t *testing.T) {
	t.Chdir(filepath.Join(folderOf(t, "info.txt", "region/a", "region/b"), "region"))
	folder := root(t, "a").Parent()
	lists(t, folder, "a", "b")
	if folder.Name() != "region" {
		t.Errorf("the folder is called %s", folder.Name())
	}
	world := folder.Parent()
	lists(t, world, "info.txt", "region")
}

func TestDamagedZipsNameTheFileAndTheCause(t *testing.T) {
	whole := zipOf(t, zip.Store, "a")
	if _, err := source.Open(saved(t, whole[:len(whole)-9])); err == nil || !strings.Contains(err.Error(), "download: the zip is damaged or cut short") {
		t.Errorf("cut short: got %v", err)
	}
	if _, err := source.Open(saved(t, zipOf(t, zip.Store, strings.Repeat("a/", 65)+"b"))); !errors.Is(err, errs.ErrTooLarge) {
		t.Errorf("deep: got %v", err)
	}
	claiming := func(h zip.FileHeader) []byte {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		h.Name, h.CompressedSize64 = "a", 4
		file, err := w.CreateRaw(&h)
		check(t, err)
		_, err = io.WriteString(file, "four")
		check(t, errors.Join(err, w.Close()))
		return archive.Bytes()
	}
	for want, content := range map[string][]byte{
		"checksum":        bytes.Replace(whole, []byte("in a"), []byte("in b"), 1),
		"not a valid zip": claiming(zip.FileHeader{UncompressedSize64: 2}),
		"unexpected EOF":  claiming(zip.FileHeader{UncompressedSize64: 9}),
		"claims to hold":  claiming(zip.FileHeader{UncompressedSize64: 1 << 19}),
		"too large":       claiming(zip.FileHeader{UncompressedSize64: 1 << 63}),
		"encrypted":       claiming(zip.FileHeader{UncompressedSize64: 4, Flags: 1}),
		"method 14":       claiming(zip.FileHeader{UncompressedSize64: 4, Method: 14}),
	} {
		e := find(t, root(t, saved(t, content)), "a")
		_, whole := e.ReadAll(1 << 20)
		_, random := e.OpenAt(1 << 20)
		for _, err := range []error{whole, random} {
			if err == nil || !strings.Contains(err.Error(), "download/a: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func FuzzZipFilesHaveTheirSizeOrFail(f *testing.F) {
	f.Add(zipOf(f, zip.Store, "a", "a/b", `c\d`, "a"))
	f.Add(zipOf(f, zip.Deflate, "top/", "top/a"))
	f.Fuzz(func(t *testing.T, content []byte) {
		tree, err := source.Open(saved(t, content))
		if err != nil {
			return
		}
		defer tree.Close()
		_, err = tree.Root.Search(100, func(e *source.Entry) bool {
			if got, err := e.ReadAll(1 << 20); err == nil && int64(len(got)) != e.Size() {
				t.Errorf("%s has %d bytes, not %d", e, len(got), e.Size())
			}
			return false
		})
		check(t, err)
	})
}
