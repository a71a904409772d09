// Command fleet shows a game server dying, and another carrying on with the same world in
// PostgreSQL. It starts two copies of itself, and kills the one that has the world.
//
//	go run ./examples/fleet postgres://user@localhost/database
//
// With scripts/with-postgres.sh in front, it needs no URL.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

// The servers get these in their environment, since other users can read a command line.
const urlVariable, nameVariable = "VOXELDB_POSTGRES", "FLEET_SERVER"

func main() {
	flag.Parse()
	ctx, url := context.Background(), cmp.Or(flag.Arg(0), os.Getenv(urlVariable))
	var err error
	if name := os.Getenv(nameVariable); name != "" {
		err = serve(ctx, url, name)
	} else if url == "" {
		err = errors.New("give the URL of a PostgreSQL database")
	} else {
		err = demonstrate(ctx, url, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// serve is a game server. It waits for the world, and then builds a tower in it for ever.
func serve(ctx context.Context, url, name string) error {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	cluster := postgres.Cluster{Pool: pool, Holder: name, Lease: 2 * time.Second}
	world, err := cluster.Open(ctx, "fleet example", &store.Options{LockTimeout: time.Minute})
	if err != nil {
		return err
	}
	for ; err == nil; time.Sleep(50 * time.Millisecond) {
		var top int
		err = world.Update(func(tx *store.Tx) error {
			surface, err := tx.Surface(0, 0)
			top = surface.Y + 1
			return cmp.Or(err, tx.Poke(voxel.At(0, top, 0), voxel.Block(1)))
		})
		if err == nil {
			fmt.Printf("%s built up to y %d\n", name, top)
		}
	}
	return errors.Join(err, world.Close()) // such as postgres.ErrDeposed
}

// A server is a process that runs serve.
type server struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func start(ctx context.Context, url, name string) (server, error) {
	self, err := os.Executable()
	if err != nil {
		return server{}, err
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stderr = append(os.Environ(), urlVariable+"="+url, nameVariable+"="+name), os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return server{}, err
	}
	return server{cmd, bufio.NewScanner(stdout)}, cmd.Start()
}

// relay copies some of what a server says, and reports whether it said that much.
func (s server) relay(out io.Writer, lines int) bool {
	for ; lines > 0 && s.lines.Scan(); lines-- {
		fmt.Fprintln(out, s.lines.Text())
	}
	return lines == 0
}

// kill gives a server no chance to close its world.
func (s server) kill(out io.Writer) {
	_ = s.Process.Kill() // it may have failed already
	for s.relay(out, 1) {
	}
	_ = s.Wait()
}

func demonstrate(ctx context.Context, url string, out io.Writer) error {
	first, err := start(ctx, url, "server A")
	if err != nil {
		return err
	}
	working := first.relay(out, 1)
	second, err := start(ctx, url, "server B")
	working = working && first.relay(out, 4)
	if first.kill(out); err != nil {
		return err
	}
	defer second.kill(out)
	fmt.Fprintln(out, "server A has been killed, and server B waits for its lease to lapse")
	if !working || !second.relay(out, 3) {
		return errors.New("a server failed")
	}
	return nil
}
