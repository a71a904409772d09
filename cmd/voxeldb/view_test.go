package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/admin/webmap"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// startView runs "voxeldb view" until the test ends, and returns the URL that it prints.
func startView(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	stdout, writer := io.Pipe()
	var stderr strings.Builder
	exit := make(chan int)
	go func() {
		code := run(ctx, append([]string{"view"}, args...), nil, writer, &stderr)
		_ = writer.Close()
		exit <- code
	}()
	t.Cleanup(func() {
		cancel()
		if code := <-exit; code != exitOK {
			t.Errorf("exit %d: %s", code, &stderr)
		}
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	st.Check(t, err)
	return strings.TrimSpace(line)
}

func fetch[T any](t *testing.T, url, host string) (answer T) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	st.Check(t, err)
	req.Host, req.Close = host, true
	resp, err := http.DefaultClient.Do(req)
	st.Check(t, err)
	st.Check(t, errors.Join(json.NewDecoder(resp.Body).Decode(&answer), resp.Body.Close()))
	return answer
}

func TestViewServesOnLoopbackAndLetsOthersWrite(t *testing.T) {
	sample(t)
	base := startView(t, "world.db", "--host", "map.example.com")
	st.Equal(t, base, regexp.MustCompile(`^http://127\.0\.0\.1:\d+/\w{26}/$`).MatchString(base), true)
	st.Equal(t, "name", fetch[webmap.World](t, base+"api/world", "map.example.com").Name, "world.db")
	succeed(t, "poke world.db --at 0,9,0 --block stone")
	st.Equal(t, "y", fetch[webmap.Surface](t, base+"api/block?x=0&z=0", "").Y, 9)

	refuse(t.Context(), t, "view none.db", nil, exitFailed, "no such world")
	refuse(t.Context(), t, "view map.json", nil, exitFailed, "not a voxeldb world")
	refuse(t.Context(), t, "view world.db --listen 8080", nil, exitUsage, "127.0.0.1:8080")
	refuse(t.Context(), t, "view world.db --listen "+strings.Split(base, "/")[2], nil, exitFailed, "listen tcp")
}

func TestViewWaitsForAGameThatHasNoSocket(t *testing.T) {
	sample(t)
	w := st.Open(t, "world.db", nil)
	base := startView(t, "world.db")
	st.Equal(t, "kind", fetch[webmap.Error](t, base+"api/world", "").Kind, webmap.Gone)
	st.Check(t, w.Close())
	st.Equal(t, "name", fetch[webmap.World](t, base+"api/world", "").Name, "world.db")
}

func TestViewShowsAWorldInPostgres(t *testing.T) {
	d := newDatabase(t)
	st.Equal(t, "actors", len(fetch[webmap.Actors](t, startView(t, d.world("lobby"))+"api/actors", "").Actors), 2)
	d.refuse("view @none", "no such world")
}

func TestTheUndoCommandOfTheMapWorksInAShellForAnyName(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs a system whose shell is sh")
	}
	t.Chdir(t.TempDir())
	const path, dimension = "-it's a $world.db", "--the 'end'"
	names := []string{
		"ada", "-n", "--force", "-", "a b", "it's", `"$HOME"`, "$(echo x)", "`echo x`", `a\`, "a;b|c&d", "*", "~", "#", "!!", "a=b", "%s%41",
		"line\n", "\ttab\r", "\x1b[2J", "\xff\xfe", "\ufffd", "\u202egnp", "Zoë", "postgres://a",
	}
	w := st.Open(t, path, nil)
	st.Check(t, w.Update(st.KeepHistory))
	st.Check(t, st.Dimension(t, w, dimension, schema.Shape{}).Update(func(tx *store.Tx) (err error) {
		for i, name := range names {
			err = errors.Join(err, tx.SetActor(name), tx.Fill(st.Box(0, 0, i, i+2, 1, i+1), voxel.Block(1)))
		}
		return err
	}))
	st.Check(t, w.Close())
	base := startView(t, "--", path)
	for i, name := range names {
		query := url.Values{"actor": {url.PathEscape(name)}, "dimension": {dimension}, "since": {"1000"}, "until": {"99999999999"}}
		undo := fetch[webmap.Undo](t, base+"api/undo?"+query.Encode(), "")
		words, err := exec.CommandContext(t.Context(), "sh", "-c", `voxeldb() { printf '%s\0' "$@"; }; `+undo.Command).Output()
		st.Check(t, err)
		var out strings.Builder
		run(t.Context(), strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00"), nil, &out, &out)
		if want := "Would undo " + counted(int64(i+2), "edit"); undo.Edits != int64(i+2) || !strings.HasPrefix(out.String(), want) {
			t.Errorf("%s: for %d edits, it printed %s", undo.Command, undo.Edits, &out)
		}
	}
}
