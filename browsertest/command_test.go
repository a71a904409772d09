package browsertest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store/admin"
)

// startView builds the voxeldb command in a folder, runs "voxeldb view", and returns the URL that it prints.
func startView(t *testing.T, folder, world string) (address string) {
	t.Helper()
	program := filepath.Join(folder, "voxeldb")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "..", "-o", program, "./cmd/voxeldb").CombinedOutput(); err != nil {
		t.Fatalf("building voxeldb: %v\n%s", err, out)
	}
	cmd := exec.Command(program, "view", world)
	out, err := cmd.StdoutPipe()
	storetest.Check(t, err)
	storetest.Check(t, cmd.Start())
	t.Cleanup(func() {
		storetest.Check(t, cmd.Process.Signal(os.Interrupt))
		storetest.Check(t, cmd.Wait())
	})
	for lines := bufio.NewScanner(out); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(lines.Text())
	}
	if address == "" {
		t.Fatal("voxeldb view printed no URL")
	}
	return address
}

func TestTheCommandFollowsAWorldFromItsFileToItsServer(t *testing.T) {
	const griefer = `-o'Neil "$(echo x)" 100%`
	g := village(t, griefer)
	path, folder := g.Path(), t.TempDir()
	storetest.Check(t, g.Close())
	b := open(t, desktop, startView(t, folder, path))
	b.wantHue(0, 0, red)

	// What the button copies can be pasted into a shell.
	b.click("#edits-open")
	b.choose("#actor", griefer)
	b.check(proto.BrowserGrantPermissions{Permissions: []proto.BrowserPermissionType{
		proto.BrowserPermissionTypeClipboardReadWrite, proto.BrowserPermissionTypeClipboardSanitizedWrite,
	}}.Call(browser))
	b.click("#undo-copy")
	b.wantText("#undo-copy", "Copied")
	shell := exec.CommandContext(t.Context(), "sh", "-c", b.eval(`() => navigator.clipboard.readText()`).Str())
	shell.Env = append(os.Environ(), "PATH="+folder)
	if out, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(out), "Would undo 52 edits") {
		t.Fatalf("%s: %v\n%s", shell, err, out)
	}
	b.choose("#actor", "Nobody")

	// The game starts while the page is open. The world is out of reach until its socket is served.
	b.expectFailures = true
	g.World = storetest.Open(t, path, nil)
	b.wantText("#status", "Offline")
	b.audit("locked")
	server, err := admin.Serve(g.World)
	storetest.Check(t, err)
	defer func() { storetest.Check(t, server.Close()) }()
	g.act("bob", 0, square(1024, 21, -512, 4, gold))
	b.wantHue(0, 0, yellow)
	b.wantText("#status", "Live")
}
