// Package child runs part of a test in another process: one that can be killed,
// or that can limit itself without affecting other tests.
package child

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const roleVariable = "VOXELDB_TEST_CHILD"

// Emulator returns the program that runs these tests if they are for another processor, or else "".
func Emulator() string { return os.Getenv("VOXELDB_TEST_EMULATOR") }

// Self returns a command that runs the test program again, in its [Emulator] if it has one.
func Self(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if emulator := Emulator(); emulator != "" {
		return exec.Command(emulator, append([]string{self}, args...)...)
	}
	return exec.Command(self, args...)
}

func command(t *testing.T, role string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Self(t, args...)
	// A goroutine that waits in a system call keeps its processor for a while.
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GOMAXPROCS=4", "GORACE=atexit_sleep_ms=0")
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	return cmd
}

// endWithParent exits once the parent's end of standard input is closed.
func endWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

// A Role is what a child does until it is killed. It reports on standard output.
type Role func(args []string) error

// Main is a TestMain that plays a role if the process is a child.
func Main(m *testing.M, roles map[string]Role) {
	role := roles[os.Getenv(roleVariable)]
	if role == nil {
		os.Exit(m.Run())
	}
	go endWithParent()
	if err := role(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	endWithParent()
}

// A Process is a running child.
type Process struct {
	t      *testing.T
	cmd    *exec.Cmd
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

// Start starts a child in one of the roles given to [Main].
func Start(t *testing.T, role string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: command(t, role, args...)}
	p.cmd.Stderr = &p.stderr
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.lines = bufio.NewScanner(stdout)
	t.Cleanup(func() { _ = p.cmd.Process.Kill() }) // does nothing once it has been waited for
	return p
}

// Line waits for the child's next line.
func (p *Process) Line() string {
	p.t.Helper()
	if !p.lines.Scan() {
		p.t.Fatalf("the child ended by itself (%v): %s", p.cmd.Wait(), &p.stderr)
	}
	return p.lines.Text()
}

// Signal sends the child a signal.
func (p *Process) Signal(s os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
}

// Kill ends the child with SIGKILL, and returns the lines that were not yet read.
func (p *Process) Kill() (rest []string) {
	p.t.Helper()
	err := p.cmd.Process.Kill()
	for p.lines.Scan() {
		rest = append(rest, p.lines.Text())
	}
	if status := p.cmd.Wait(); err != nil || p.stderr.Len() > 0 {
		p.t.Fatalf("the child failed (%v, %v): %s", err, status, &p.stderr)
	}
	return rest
}

// Isolate runs fn, the body of a top-level test, in a process of its own with
// the same flags. Isolated tests run in parallel.
func Isolate(t *testing.T, fn func()) {
	t.Helper()
	if os.Getenv(roleVariable) == t.Name() {
		go endWithParent()
		fn()
		return
	}
	t.Parallel()
	args := []string{"-test.v", "-test.run=^" + t.Name() + "$"}
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") || f.Name == "test.short" || f.Name == "test.timeout" {
			args = append(args, "-"+f.Name+"="+f.Value.String())
		}
	})
	switch out, err := command(t, t.Name(), args...).CombinedOutput(); {
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")):
		t.Logf("\n%s", out)
	default:
		t.Skipf("\n%s", out)
	}
}
