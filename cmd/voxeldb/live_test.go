package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestAWorldInUseReadsAsItDoesWhenClosed(t *testing.T) {
	sampleWithNether(t)
	w := st.Open(t, "world.db", nil)
	odd := map[string]any{"bytes": []byte{0xff}, "float": 1.0, "small": float32(0.1), "keys": map[int]bool{7: true}, "<": nil, "big": uint64(1 << 63)}
	st.Check(t, w.Update(func(tx *store.Tx) error {
		return errors.Join(tx.SetComponent(voxel.At(-5, 3, 2), "odd", odd), tx.SetComponent(voxel.At(-5, 3, 2), "nothing", nil))
	}))
	st.Check(t, w.Close())
	lines := []string{
		"info world.db", "info ./world.db --json", "blocks world.db --all --json", "digest world.db --json",
		"peek world.db --at -5,3,2", "peek world.db --at -5,3,2 --json", "peek world.db --at 0,99,0 --json",
		"render world.db -f -o all.png", "render world.db -f -o box.png --from -9,-9 --to 0,0 --scale 1/2",
		"backup world.db -f -o full.vxb", "backup world.db -f -o more.vxb --since full.vxb", "backup world.db -f -o copy.db", "digest copy.db",
		"dimensions world.db --json", "peek world.db --at 1,2,3 --dimension nether", "peek world.db --at -5,3,2 --dimension=",
		"blocks world.db --dimension nether", "blocks world.db --dimension=", "render world.db -f -o nether.png --dimension nether",
	}
	var printed []string
	for _, line := range lines {
		printed = append(printed, succeed(t, line))
	}
	files := map[string][]byte{}
	for _, name := range []string{"all.png", "box.png", "nether.png", "full.vxb", "more.vxb"} {
		files[name] = st.ReadFile(t, name)
		st.Check(t, os.Remove(name))
	}

	// A handle serves its whole world, and outlives its own closing.
	nether, err := st.Open(t, "world.db", nil).Dimension("nether", nil)
	st.Check(t, err)
	server, err := admin.Serve(nether)
	st.CheckServing(t, errors.Join(err, nether.Close()))
	defer func() { st.Check(t, server.Close()) }()
	for i, line := range lines {
		st.Equal(t, line, succeed(t, line), printed[i])
	}
	for name, want := range files {
		st.Equal(t, name+" is the same", bytes.Equal(st.ReadFile(t, name), want), true)
	}
	refuse(t.Context(), t, "render world.db -o new.png --scale 100000", nil, exitFailed, "too large")
	refuse(t.Context(), t, "peek world.db --at 0,0,0 --dimension end", nil, exitFailed, `the world has ["" "nether"]`)
	for _, line := range []string{
		"poke world.db --at 0,0,0 --block 1", "migrate world.db", "migrate world.db --remap 1=9", "compact world.db",
		"trim world.db --from 0,0,0 --to 1,1,1", "history world.db --enable", "dimensions world.db drop nether --force",
		"restore full.vxb -o world.db --force", "restore full.vxb --into world.db --from 0,0,0 --to 1,1,1",
	} {
		refuse(t.Context(), t, line, nil, exitFailed, "world is in use; stop the server")
	}
}

// needSocket skips the test where no world can be served.
func needSocket(t *testing.T) {
	t.Helper()
	server, err := admin.Serve(st.Open(t, st.Path(t, "world.db"), nil))
	st.CheckServing(t, err)
	st.Check(t, server.Close())
}

const serverVariable = "VOXELDB_TEST_SERVER"

// TestServerProcess is the game of another test. It keeps moving one block, says
// when it is ready, and serves its world once it has read a line.
func TestServerProcess(t *testing.T) {
	if os.Getenv(serverVariable) == "" {
		t.Skip("another test runs it")
	}
	w := st.Open(t, "world.db", nil)
	go func() {
		fmt.Println("open")
		in := bufio.NewScanner(os.Stdin)
		for in.Scan() {
			_, err := admin.Serve(w)
			fmt.Println("serving", err)
		}
		os.Exit(0)
	}()
	for {
		st.Check(t, w.Update(func(tx *store.Tx) error {
			x := int(tx.Cursor().Commit) * 32
			return errors.Join(tx.Poke(voxel.At((x-32)%512, 9, 9), voxel.Empty), tx.Poke(voxel.At(x%512, 9, 9), voxel.Block(7)))
		}))
	}
}

// startServer runs [TestServerProcess], and returns once it has the world open.
func startServer(t *testing.T) (serve, kill func()) {
	t.Helper()
	game := child.Self(t, "-test.run=^TestServerProcess$")
	game.Env = append(os.Environ(), serverVariable+"=1")
	stdin, errIn := game.StdinPipe()
	stdout, errOut := game.StdoutPipe()
	st.Check(t, errors.Join(errIn, errOut, game.Start()))
	kill = func() { _, _ = game.Process.Kill(), game.Wait() }
	t.Cleanup(kill)
	said := bufio.NewScanner(stdout)
	await := func(want string) {
		said.Scan()
		st.Equal(t, "the server's line", said.Text(), want)
	}
	await("open")
	return func() {
		st.Check(t, st.Err(io.WriteString(stdin, "\n")))
		await("serving <nil>")
	}, kill
}

func commitIn(t *testing.T, line string) uint64 {
	t.Helper()
	var result struct{ Commit uint64 }
	st.Check(t, json.Unmarshal([]byte(succeed(t, line+" --json")), &result))
	return result.Commit
}

func TestAnotherProcessIsLockedOutUntilItsServerOptsIn(t *testing.T) {
	sample(t)
	needSocket(t)
	succeed(t, "poke world.db --at 32,9,9 --block 7")
	for range 2 { // the second server finds the socket of the first, which was killed
		serve, kill := startServer(t)
		st.WantErr(t, st.Err(store.Open("world.db", &store.Options{ReadOnly: true})), store.ErrLocked)
		code, _, stderr := invoke(t.Context(), "render world.db -f -o map.png", nil)
		st.Equal(t, "exit code", code, exitFailed)
		st.Equal(t, "message", stderr, "voxeldb: world.db: world is in use, and its server cannot be reached: "+
			"it has no admin socket; have it call admin.Serve(world) from package store/admin, or stop it\n")

		serve()
		for first := commitIn(t, "info world.db"); ; {
			printsJSON(t, "render world.db -f -o map.png --from 0,0 --to 511,9 --scale 1", `{"width":512,"height":10}`)
			printsJSON(t, "blocks world.db", `{"blocks":35}`)
			if commitIn(t, "info world.db") > first+5 {
				break
			}
		}
		kill()
		st.Check(t, st.Err(os.Lstat("world.db.sock")))
		printsJSON(t, "blocks world.db", `{"blocks":35}`)
	}
}
