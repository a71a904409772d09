//go:build unix

package takeover_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

var takeovers = flag.Int("takeovers", 16, "how many writers are killed or stopped")

func TestMain(m *testing.M) {
	child.Main(m, map[string]child.Role{"writer": write, "racer": race})
}

const shortLease = 150 * time.Millisecond

func openAs(url string, lease time.Duration, o *store.Options) (*store.World, error) {
	pool, err := pgxpool.New(context.Background(), url)
	if err != nil {
		return nil, err
	}
	return (&postgres.Cluster{Pool: pool, Lease: lease}).Open(context.Background(), "w", o)
}

// write signs until it is deposed. It announces each step, and then each number that is durable.
// Every other writer has a SyncInterval.
func write(args []string) error {
	id, _ := strconv.Atoi(args[1])
	w, err := openAs(args[0], shortLease, &store.Options{LockTimeout: time.Minute, CacheBytes: 1, SyncInterval: time.Duration(id/4%2) * time.Hour})
	for i := 1; err == nil || errors.Is(err, postgres.ErrLeaseLapsed); i++ {
		if i%4 == 0 {
			fmt.Println("checkpoint")
			if err = storetest.Maintain(w); err == nil {
				err = bridge.Checkpoint(context.Background(), w)
			}
			continue
		}
		fmt.Println("commit")
		var n int
		if n, err = sign(w, voxel.BlockID(id)); err == nil {
			if err = w.Sync(); err == nil {
				fmt.Println(n)
			}
		}
	}
	if !errors.Is(err, postgres.ErrDeposed) || errors.Is(err, store.ErrCorrupt) {
		return err
	}
	fmt.Println("deposed")
	return nil
}

func TestAWriterIsTakenOverOnceItIsKilledOrStopped(t *testing.T) {
	const perWorld = 20
	for first := 0; first < *takeovers; first += perWorld {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			url, l := pgtest.URL(t), ledger{}
			c := &postgres.Cluster{Pool: pgtest.Pool(t, url)}
			w, err := c.Open(t.Context(), "w", nil)
			check(t, err)
			check(t, errors.Join(storetest.Err(w.Dimension("nether", nil)),
				w.Update(func(tx *store.Tx) error { return history.Enable(tx, nil) }), w.Close()))
			for id := first + 1; id <= min(first+perWorld, *takeovers); id++ {
				takeOver(t, c, url, l, voxel.BlockID(id))
			}
		})
	}
}

func takeOver(t *testing.T, c *postgres.Cluster, url string, l ledger, id voxel.BlockID) {
	const successor = 60000
	writer := child.Start(t, "writer", url, fmt.Sprint(id))
	note := func(line string) string {
		if n, err := strconv.Atoi(line); err == nil {
			l.acknowledge(t, n, id)
		}
		return line
	}
	step, stops := []string{"commit", "checkpoint"}[id%2], id/2%2 == 0
	for skip := rand.IntN(12); note(writer.Line()) != step || skip > 0; {
		skip--
	}
	time.Sleep(time.Duration(rand.IntN(1500)) * time.Microsecond)
	if stops {
		writer.Signal(syscall.SIGSTOP)
	} else {
		for _, line := range writer.Kill() {
			note(line)
		}
	}

	w, err := c.Open(t.Context(), "w", &store.Options{LockTimeout: time.Minute})
	check(t, err)
	if l.sign(t, w, successor, rand.IntN(3)); rand.IntN(2) == 0 {
		check(t, bridge.Checkpoint(t.Context(), w))
	}
	if stops {
		writer.Signal(syscall.SIGCONT)
		for lines := 0; note(writer.Line()) != "deposed"; lines++ {
			if lines > 100_000 {
				t.Fatal("the writer goes on after it was deposed")
			}
		}
		writer.Kill()
	}
	l.sign(t, w, successor, 1)
	check(t, w.Close())
	w, err = c.Open(t.Context(), "w", &store.Options{ReadOnly: true})
	check(t, err)
	verifyHistory(t, w, l.verify(t, w))
	check(t, w.Close())
}

// race opens a world, which may not exist, at an agreed time, and keeps it if it wins.
func race(args []string) error {
	start, _ := strconv.ParseInt(args[1], 10, 64)
	time.Sleep(time.Until(time.UnixMilli(start)))
	w, err := openAs(args[0], time.Minute, nil)
	if err == nil {
		_, err = sign(w, 1)
		fmt.Println("opened")
	} else if errors.Is(err, store.ErrLocked) {
		fmt.Println("locked")
		err = nil
	}
	return err
}

func TestOneOfTwentyProcessesCreatesTheTablesAndTheWorld(t *testing.T) {
	url, start := pgtest.URL(t), fmt.Sprint(time.Now().Add(time.Second).UnixMilli())
	var racers []*child.Process
	for range 20 {
		racers = append(racers, child.Start(t, "racer", url, start))
	}
	results := ""
	for _, racer := range racers {
		results += racer.Line()
	}
	storetest.Equal(t, "writers", strings.Count(results, "opened"), 1)
	w, err := postgres.Open(t.Context(), url, "w", &store.Options{ReadOnly: true})
	check(t, err)
	storetest.Equal(t, "commits", ledger{0: 1}.verify(t, w), 1)
	check(t, w.Close())
}
