package compat_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// releaseDir is where scripts/test-release.sh has put the release's source, and a folder for each build.
var releaseDir = os.Getenv("VOXELDB_RELEASE")

// A build is the command line, the game and the release's examples, compiled on one version of the library.
type build string

const (
	release build = "release"
	today   build = "today"
)

// needRelease skips a test that the script did not start, and runs any other in parallel.
func needRelease(t *testing.T) {
	if releaseDir == "" {
		t.Skip("run scripts/test-release.sh to test against the first release")
	}
	t.Parallel()
}

// bothWays runs a test twice, with the builds in each order.
func bothWays(t *testing.T, test func(t *testing.T, one, other build)) {
	needRelease(t)
	t.Run("release then today", func(t *testing.T) { t.Parallel(); test(t, release, today) })
	t.Run("today then release", func(t *testing.T) { t.Parallel(); test(t, today, release) })
}

// A folder is where a test keeps its files and runs its programs. A command line is split at its spaces.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) command(b build, line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.CommandContext(f.t.Context(), filepath.Join(releaseDir, string(b), words[0]), words[1:]...)
	cmd.Dir = f.dir
	return cmd
}

// run returns the output of a command that must succeed.
func (f folder) run(b build, line string) string {
	f.t.Helper()
	var stderr strings.Builder
	cmd := f.command(b, line)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		f.t.Fatalf("%s: %s: %v\n%s%s", b, line, err, out, &stderr)
	}
	return string(out)
}

// wantRefusal checks that a command exits with 1, and gives a reason.
func (f folder) wantRefusal(b build, line, reason string) {
	f.t.Helper()
	out, err := f.command(b, line).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || !strings.Contains(string(out), reason) {
		f.t.Errorf("%s: %s: got %v and %q, want exit status 1 and %q", b, line, err, out, reason)
	}
}

// play plays a world up to a tick, and closes it.
func (f folder) play(b build, world string, until int) {
	f.t.Helper()
	f.run(b, "game -until "+strconv.Itoa(until)+" "+world)
}

func (f folder) digest(b build, world string) string {
	f.t.Helper()
	return strings.Fields(f.run(b, "voxeldb digest "+world))[0]
}

// A process is a program that runs beside a test.
type process struct {
	*exec.Cmd
	stdin io.Closer
	lines *bufio.Scanner // of its output and its errors
}

// start starts a command, and waits until it has printed a line that contains some text.
func (f folder) start(b build, line, text string) process {
	f.t.Helper()
	cmd := f.command(b, line)
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	st.Check(f.t, errors.Join(errIn, errOut, cmd.Start()))
	f.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it, if it was still running

	p := process{cmd, stdin, bufio.NewScanner(stdout)}
	var last string
	for p.lines.Scan() {
		if last = p.lines.Text(); strings.Contains(last, text) {
			return p
		}
	}
	f.t.Fatalf("%s: %s ended without printing %q; its last line was %q", b, line, text, last)
	return p
}

// kill ends a process with SIGKILL, and returns the last line that it printed.
func (p process) kill(t *testing.T) string {
	t.Helper()
	st.Check(t, p.Process.Kill())
	last := p.lines.Text()
	for p.lines.Scan() {
		last = p.lines.Text()
	}
	if err := p.Wait(); p.ProcessState.Success() {
		t.Fatalf("%s had already ended (%v): %s", p, err, last)
	}
	return last
}

// stop ends a game that is serving, and waits until it has closed its world.
func (p process) stop(t *testing.T) {
	t.Helper()
	st.Check(t, errors.Join(p.stdin.Close(), p.Wait()))
}
