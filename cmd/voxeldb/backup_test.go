package main

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// chainOfThree adds to the sample the backups 1.vxb to 3.vxb, of commits 1 to 3.
func chainOfThree(t *testing.T) {
	t.Helper()
	sample(t)
	printsJSON(t, "backup world.db -o 1.vxb", `{"output":"1.vxb","kind":"full","commit":1,"since":null}`)
	succeed(t, "poke world.db --at 100,5,100 --block stone")
	printsJSON(t, "backup world.db -o 2.vxb --since 1.vxb", `{"kind":"incremental","commit":2,"since":1}`)
	succeed(t, "fill world.db --from -5,0,-2 --to 3,3,2 --block air")
	prints(t, "backup world.db -o 3.vxb --since 2.vxb", "commit 3 of world.db, as changes since commit 2, to 3.vxb")
}

func digestOf(t *testing.T, path string) string {
	t.Helper()
	return strings.TrimSuffix(succeed(t, "digest "+path), "\n")
}

func TestRestoreTakesAChainInAnyOrder(t *testing.T) {
	chainOfThree(t)
	before := folder(t)
	prints(t, "restore 3.vxb 1.vxb 2.vxb --check", "Checked 3 backups", "commit 3")
	st.Equal(t, "files after a check", len(folder(t)), len(before))

	printsJSON(t, "restore 3.vxb 1.vxb 2.vxb -o new.db", `{"output":"new.db","commit":3,"backups":3}`)
	st.Equal(t, "digest", digestOf(t, "new.db"), st.FileDigest(t, "world.db"))
	prints(t, "restore 1.vxb -o new.db --force", "Restored commit 1 from 1 backup to new.db")
	printsJSON(t, "blocks new.db", `{"blocks":34,"components":1}`)
}

func TestWhatIsMadeFromAPrivateWorldIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	sample(t)
	st.Check(t, os.Chmod("world.db", 0o600))
	for i, command := range []string{"backup world.db", "backup world.db", "restore a.vxb", "salvage world.db"} {
		output := []string{"a.vxb", "b.db", "c.db", "d.db"}[i]
		succeed(t, command+" -o "+output)
		info, err := os.Stat(output)
		st.Check(t, err)
		st.Equal(t, "mode of "+output, info.Mode().Perm(), 0o600)
	}
}

func TestAWorldFileStartsAChain(t *testing.T) {
	sample(t)
	printsJSON(t, "backup world.db -o copy.DB", `{"kind":"world"}`)
	succeed(t, "poke world.db --at 9,9,9 --block stone")
	succeed(t, "backup world.db -o more.vxb --since copy.DB")
	succeed(t, "restore more.vxb copy.DB -o new.db")
	st.Equal(t, "digest", digestOf(t, "new.db"), digestOf(t, "world.db"))
}

func TestBackupsGoThroughPipesWithNothingElse(t *testing.T) {
	chainOfThree(t)
	code, stdout, stderr := invoke(t.Context(), "backup world.db -o - --since 2.vxb --json", nil)
	if code != exitOK || stdout != string(st.ReadFile(t, "3.vxb")) || !strings.Contains(stderr, `"kind": "incremental"`) {
		t.Fatalf("exit %d, printing %q and %q", code, stdout, stderr)
	}
	refuse(t.Context(), t, "restore 1.vxb - 2.vxb -o new.db", strings.NewReader(stdout[:len(stdout)-1]), exitFailed, "standard input: damaged data")
	if code, _, stderr := invoke(t.Context(), "restore 1.vxb - 2.vxb -o new.db", strings.NewReader(stdout)); code != exitOK {
		t.Fatal(stderr)
	}
	st.Equal(t, "digest", digestOf(t, "new.db"), digestOf(t, "world.db"))
}

func TestInterruptEndsAWaitForAPipe(t *testing.T) {
	chainOfThree(t)
	ctx, cancel := context.WithCancel(t.Context())
	reader, stdout := io.Pipe()
	defer func() { _ = reader.Close() }()
	go func() {
		_, _ = reader.Read(make([]byte, 1))
		cancel()
	}()
	var stderr strings.Builder
	st.Equal(t, "exit code", run(ctx, strings.Fields("backup world.db -o -"), nil, stdout, &stderr), exitFailed)
	st.Equal(t, "message", stderr.String(), "voxeldb: interrupted; what was written is not a whole backup\n")

	stdin, feeder := io.Pipe()
	defer func() { _ = feeder.Close() }()
	for _, line := range []string{"- -o new.db", "1.vxb -o new.db", "1.vxb --check", "1.vxb --into world.db --from 0,0,0 --to 1,1,1"} {
		refuse(ctx, t, "restore "+line, stdin, exitFailed, "interrupted")
	}
}

func TestRestoreIntoBringsBackOneBox(t *testing.T) {
	chainOfThree(t)
	prints(t, "restore 1.vxb --into world.db --from -1,9,2 --to -5,0,-2", "5×10×5 cells of world.db", "commit 1")
	printsJSON(t, "peek world.db --at -5,3,2", `{"name":"stone","meta":2,"components":{"sign":{"text":"hi"}}}`)
	printsJSON(t, "blocks world.db",
		`{"types":[{"id":1,"name":"stone","count":2},{"id":2,"name":"grass","count":16},{"id":300,"name":"","count":1}]}`)
}

func TestBadChainsAndOutputsAreRefusedByName(t *testing.T) {
	chainOfThree(t)
	succeed(t, "create other.db")
	write(t, "cut.vxb", string(st.ReadFile(t, "1.vxb")[:200]))
	st.Check(t, os.Mkdir("folder", 0o777))
	for line, want := range map[string]string{
		"restore 1.vxb 3.vxb -o new.db":                              "gap in the chain: 1.vxb ends at commit 1",
		"restore 2.vxb --check":                                      "no full backup",
		"restore cut.vxb --check":                                    "cut.vxb: damaged data: the backup is truncated",
		"restore other.db 2.vxb -o new.db":                           "from another world",
		"restore map.json -o new.db":                                 "map.json: not a voxeldb backup",
		"restore folder -o new.db":                                   "folder",
		"restore typo.vxb -o new.db":                                 "typo.vxb",
		"restore 1.vxb -o world.db":                                  "--force",
		"restore 1.vxb -o ./1.vxb --force":                           "is being read",
		"restore 1.vxb -o -":                                         "standard output",
		"restore 1.vxb --into typo.db --from 0,0,0 --to 1,1,1":       "no such world",
		"restore 1.vxb --into world.db --from 0,0,0 --to 1,64,1":     "outside the world",
		"restore world.db --into ./world.db --from 0,0,0 --to 1,1,1": "is being read",
		"backup other.db -o new.vxb --since 1.vxb":                   "from another world; take a full one",
		"backup world.db -o new.vxb --since cut.vxb":                 "truncated",
		"backup world.db -o 3.vxb --since 3.vxb --force":             "is being read",
		"backup world.db -o missing/new.db":                          "missing/new.db",
		"digest 1.vxb":                                               `"voxeldb restore" makes a world from it`,
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
}

func TestBackupFlagsThatDoNotFitAreWrongUsage(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"backup world.db -o new.db --since 1.vxb":         "not a world",
		"backup world.db -o new.vxb --since -":            "needs a file",
		"restore -o new.db":                               "missing BACKUP",
		"restore 1.vxb":                                   "say what to do",
		"restore - - --check":                             "only one",
		"restore 1.vxb -o new.db --check":                 "none of the others",
		"restore 1.vxb --check --force":                   "goes with -o",
		"restore 1.vxb --into world.db":                   "needs a box",
		"restore 1.vxb -o new.db --from 0,0,0 --to 1,1,1": "go with --into",
		"diff a.db":                 "missing B",
		"diff a.db b.db --limit -1": "negative",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}

func TestDiffListsDifferencesAndFailsOnlyIfAsked(t *testing.T) {
	chainOfThree(t)
	succeed(t, "restore 1.vxb -o old.db")
	prints(t, "diff old.db old.db --exit-code", "same content")
	prints(t, "diff old.db world.db --limit 1", "Chunks: 1 difference chunk 3,0,3 (none) -> stored",
		"Cells: 35 differences -4,0,-2 grass (id 2) -> air and 34 more", `-5,3,2 sign {"text":"hi"} -> (none)`)
	printsJSON(t, "diff old.db world.db", `{"equal":false,"records":{"count":0,"first":[]},
		"chunks":{"count":1,"first":[{"chunk":[3,0,3],"a":"","b":"stored"}]}}`)
	code, stdout, stderr := invoke(t.Context(), "diff old.db world.db --exit-code --limit 0", nil)
	if code != exitFailed || stderr != "" || stdout != "Chunks: 1 difference\nCells: 35 differences\nComponents: 1 difference\n" {
		t.Errorf("exit %d, printing %q and %q", code, stdout, stderr)
	}
	printsJSON(t, "digest old.db", `{"commit":1,"digest":"`+st.FileDigest(t, "old.db")+`"}`)
}
