//go:build unix

package stage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckApartRefusesWhatWouldDestroyASource(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	for _, file := range []string{"saves/world/regions/a", "saves/world/info", "saves/other", "shared/deep/b", "far/c", "far/d", "holder/e"} {
		must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		write(t, file, "content")
	}
	for link, target := range map[string]string{
		"saves/world/linked-folder": "../../shared",
		"saves/world/linked-file":   "../../far/c",
		"saves/world/cycle":         ".",
		"saves/world/dangling":      "nowhere",
		"to-info":                   "saves/world/info",
		"to-regions":                "saves/world/regions",
		"holder/to-other":           "../saves/other",
	} {
		must(t, os.Symlink(target, link))
	}
	must(t, os.Link("saves/world/regions/a", "hard"))

	for _, c := range []struct{ dest, source, want string }{
		{"saves/world/info", "saves/world/info", "is the same as"},
		{"to-info", "saves/world/info", "is the same as"},
		{"saves/world/info", "to-info", "is the same as"},
		{"hard", "saves/world/regions/a", "is the same as"},
		{"to-regions/..", "saves/world/", "is the same as"},
		{"saves/world/regions/a", "saves/world", "is part of"},
		{"saves/world/regions", "saves/world", "is part of"},
		{"to-info", "saves/world", "is part of"},
		{"saves/world/linked-file", "saves/world", "is part of"},
		{"hard", "saves/world", "is linked to from"},
		{"far/c", "saves/world", "is linked to from"},
		{"far", "saves/world", "is linked to from"},
		{"shared/deep/b", "saves/world", "is linked to from"},
		{"saves", "saves/world", "contains"},
		{"saves", "to-info", "contains"},
		{root, "saves/other", "contains"},
		{"holder", "holder/to-other", "contains"},
		{"saves/world/new", "saves/world", ""},
		{"saves/world/regions/new", "saves/world", ""},
		{"saves/other", "saves/world", ""},
		{"far/d", "saves/world", ""},
		{"holder", "saves/world", ""},
		{"saves/world/info", "saves/world/regions/a", ""},
		{"saves/other", "missing", ""},
	} {
		err := CheckApart(c.dest, "", c.source)
		if c.want == "" && err != nil || c.want != "" && (!errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("writing %s while reading %s: got %v, want %q", c.dest, c.source, err, c.want)
		}
	}

	t.Chdir(filepath.Join(root, "to-regions"))
	wantError(t, CheckApart("a", ".."), fs.ErrExist)
	wantError(t, CheckApart(filepath.Join(root, "saves"), "a"), fs.ErrExist)
}

func TestCheckApartProtectsASourceThatAKilledRunLeftInAStagingDirectory(t *testing.T) {
	dest := filepath.Join(t.TempDir(), "world.db")
	s, err := Begin(dest, false)
	must(t, err)
	defer s.Discard()
	write(t, s.Path("left.db"), "content")
	err = CheckApart(dest, s.Path("left.db"))
	if !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v, want %v", err, fs.ErrExist)
	}
	must(t, CheckApart(dest+".new", s.Path("left.db")))
}
