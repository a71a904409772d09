package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxeldb/voxeldb/store"
)

const (
	sampleEdits = `{"define":"stone"}
{"define":"grass","color":"#00c800"}
{"define":"unused"}
{"from":[-4,0,-2],"to":[3,0,1],"block":"grass"}
{"at":[-5,3,2],"block":"stone","meta":2,"sunlight":15,"blocklight":7,"components":{"sign":{"text":"hi"}}}
{"at":[-5,0,2],"block":300}
{"record":"spawn","value":[0,1,0]}
`
	sampleMap = `{"blockTypes":[{"id":7,"name":"dirt"}],"blocks":{"0,0,0":7,"-1,2,3":7}}`
)

// sample moves the test into a new folder with world.db, edits.jsonl and map.json.
func sample(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "edits.jsonl", sampleEdits)
	write(t, "map.json", sampleMap)
	succeed(t, "create world.db --height -64:64")
	succeed(t, "apply world.db edits.jsonl")
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func invoke(ctx context.Context, line string, stdin io.Reader) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(ctx, strings.Fields(line), stdin, &out, &errs)
	return code, out.String(), errs.String()
}

// succeed runs a command line, and returns what it printed.
func succeed(t *testing.T, line string) string {
	t.Helper()
	code, stdout, stderr := invoke(t.Context(), line, strings.NewReader(""))
	if code != exitOK || stderr != "" {
		t.Fatalf("%s: exit %d: %s", line, code, stderr)
	}
	return stdout
}

func prints(t *testing.T, line string, wants ...string) {
	t.Helper()
	got := succeed(t, line)
	for _, want := range wants {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("%s: no %q in:\n%s", line, want, got)
		}
	}
}

// printsJSON checks the keys that want has.
func printsJSON(t *testing.T, line, want string) {
	t.Helper()
	var got, wanted map[string]json.RawMessage
	if err := json.Unmarshal([]byte(succeed(t, line+" --json")), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	for key, want := range wanted {
		if got := strings.Join(strings.Fields(string(got[key])), ""); got != string(want) {
			t.Errorf("%s: %q is %s, want %s", line, key, got, want)
		}
	}
}

// folder returns a hash of each file in the working directory.
func folder(t *testing.T) map[string][sha256.Size]byte {
	t.Helper()
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][sha256.Size]byte{}
	for _, e := range entries {
		content, _ := os.ReadFile(e.Name()) // a folder counts by its name
		files[e.Name()] = sha256.Sum256(content)
	}
	return files
}

// refuse checks that a command fails with a code and a message, and touches no file.
func refuse(ctx context.Context, t *testing.T, line string, stdin io.Reader, wantCode int, want string) {
	t.Helper()
	before := folder(t)
	code, stdout, stderr := invoke(ctx, line, stdin)
	if code != wantCode || stdout != "" || !strings.Contains(stderr, want) {
		t.Errorf("%s: exit %d, printing %q and %q; want exit %d and %q", line, code, stdout, stderr, wantCode, want)
	}
	if diff := cmp.Diff(before, folder(t)); diff != "" {
		t.Errorf("%s changed files:\n%s", line, diff)
	}
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	sample(t)
	for line, want := range map[string]string{
		"":                                      "Available Commands",
		"rendr":                                 "render",
		"info":                                  "missing WORLD",
		"info world.db more":                    `unexpected argument "more"`,
		"info world.db --yaml":                  "unknown flag",
		"import map.json":                       "missing WORLD",
		"create new.db --size 1000":             "multiple of 256",
		"create new.db --size enormous":         "verylarge",
		"create new.db --height 0:0":            "exclusive",
		"create new.db --height 256":            "MIN:MAX",
		"peek world.db":                         `"at" not set`,
		"peek world.db --at 1,2":                "3 coordinates",
		"poke world.db --at 1,2.5,3 --block 1":  "whole number",
		"fill world.db --from 0,0,0 --block 1":  `"to" not set`,
		"backup world.db":                       `"output" not set`,
		"render world.db -o map.jpg":            ".png",
		"render world.db -o map.png --scale 0":  "positive",
		"render world.db -o map.png --from 0,0": "missing [to]",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}

func TestFailureExitsWithOneAndTouchesNothing(t *testing.T) {
	sample(t)
	write(t, "taken.png", "precious")
	write(t, "empty.json", "")
	write(t, "bad.jsonl", `{"at":[9,9,9],"block":1}`+"\n"+`{"at":[9,9],"block":1}`)
	if err := os.Link("world.db", "link.png"); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"create world.db":                                     "--force",
		"create missing/new.db":                               "missing/new.db",
		"import map.json world.db":                            "--force",
		"import map.json ./map.json --force":                  "is being read",
		"import world.db map.json --force":                    "already a database",
		"import empty.json new.db":                            "is empty",
		"import taken.png new.db":                             "not in a known format",
		"import missing.json new.db":                          "missing.json",
		"poke world.db --at 0,0,0 --block ston":               `did you mean "stone"?`,
		"poke world.db --at 0,64,0 --block 1":                 "outside the world",
		"fill world.db --from 0,0,0 --to 1,64,1 --block 1":    "outside the world",
		"apply world.db bad.jsonl":                            "bad.jsonl: line 2",
		"apply world.db missing.jsonl":                        "missing.jsonl",
		"render world.db -o taken.png":                        "--force",
		"render world.db -o link.png --force":                 "is being read",
		"render world.db -o taken.png --force --scale 100000": "too large",
		"backup world.db -o taken.png":                        "--force",
		"backup world.db -o ./world.db --force":               "is being read",
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
}

var worldCommands = []string{
	"info WORLD", "blocks WORLD", "peek WORLD --at 0,0,0", "render WORLD -o new.png", "backup WORLD -o new.db",
	"poke WORLD --at 0,0,0 --block 1", "fill WORLD --from 0,0,0 --to 1,1,1 --block 1", "apply WORLD edits.jsonl",
	"backup WORLD -o new.vxb", "digest WORLD", "diff WORLD world.db", "migrate WORLD --remap 1=9", "compact WORLD",
	"trim WORLD --from 0,0,0 --to 1,1,1", "dimensions WORLD", "dimensions WORLD add nether",
	"history WORLD --enable",
}

func TestMissingForeignAndLockedWorldsAreRefused(t *testing.T) {
	sample(t)
	held, err := store.Open("world.db", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = held.Close() }()
	for path, want := range map[string]string{"typo.db": "no such world", "map.json": "not a voxeldb world", "world.db": "in use"} {
		for _, line := range worldCommands {
			refuse(t.Context(), t, strings.Replace(line, "WORLD", path, 1), nil, exitFailed, want)
		}
	}
	refuse(t.Context(), t, "create world.db --force", nil, exitFailed, "in use")
}

func TestInterruptedCommandWritesNothing(t *testing.T) {
	sample(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range append([]string{"create WORLD --force", "import map.json WORLD --force"}, worldCommands...) {
		if !strings.HasPrefix(line, "peek") { // which has nothing to wait for
			refuse(ctx, t, strings.Replace(line, "WORLD", "world.db", 1), nil, exitFailed, "interrupted")
		}
	}
}

func TestInterruptEndsAWaitForStandardInput(t *testing.T) {
	sample(t)
	for _, feederDies := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		stdin, feeder := io.Pipe()
		go func() {
			// The third write returns only once the first has reached the transaction.
			for range 3 {
				_, _ = io.WriteString(feeder, `{"at":[9,9,9],"block":1}`+"\n")
			}
			cancel()
			if feederDies {
				_ = feeder.Close()
			}
		}()
		refuse(ctx, t, "apply world.db -", stdin, exitFailed, "interrupted")
		_ = feeder.Close()
	}
}

func TestHelpHasExamplesAndVersionHasTheFormat(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		prints(t, cmd.Name()+" --help", "Examples:", "voxeldb "+cmd.Name())
	}
	prints(t, "--version", "file format 2")
}
