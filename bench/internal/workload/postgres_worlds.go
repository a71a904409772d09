package workload

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	poolSize = 10
	// openers is how many goroutines use the worlds at once, so that they compete for the pool.
	openers = 50

	connections   metric = "connections"
	lapsedLeases  metric = "lapsed leases"
	idleHeap      metric = "idle heap"
	idleStacks    metric = "goroutine stacks"
	renewalRate   metric = "renewals"
	renewalServer metric = "server time"
	renewalClient metric = "the game's process"
)

func (s *Suite) postgresWorlds() ([]report.Row, error) {
	r, err := s.raceFor(1, []entrant{{defaultMode, func(f figures) error {
		return s.inSchema(func(url string) error { return s.manyWorlds(url, f) })
	}}})
	row := func(suffix, title string, u report.Unit, method string, m metric, others ...metric) report.Row {
		series := r[m]
		for _, other := range others {
			series = append(series, r.as(string(other), other, defaultMode)...)
		}
		return report.Row{Name: "postgres/worlds" + suffix, Title: title, Series: series, Unit: u, Target: report.NoTarget, Method: method}
	}
	n := s.Effort.openWorlds
	pool := row("", fmt.Sprintf("Connections for %d open worlds", n), report.Count, fmt.Sprintf("As the server counts them. %d goroutines create the worlds "+
		"on a pool of %d, and commit to each. The worlds idle for one lease of %v, and each is then reopened and checked. This runs once.",
		openers, poolSize, s.Effort.lease), connections)
	lapsed := row("/lapsed", "Their leases that have lapsed after idling", report.Count, "By the server's clock.", lapsedLeases)
	pool.Target, lapsed.Target = report.AtMost(poolSize), report.AtMost(0)
	cpu := row("/cpu", "CPU time of the server for each renewal", report.Seconds, "That of all its processes while the worlds idle.", renewalServer, renewalClient)
	if s.runs(defaultMode) {
		cpu.Missing = "needs Linux, and a server on a Unix socket"
	}
	return []report.Row{
		pool, lapsed,
		row("/renewals", "Their lease renewals each second", report.Count, "The statements sent while they idle.", renewalRate),
		cpu,
		row("/log", "The server's WAL for each renewal", report.Bytes, "Its growth while they idle.", walBytes),
		row("/heap", "Live heap of each idle world", report.Bytes, "Each has one chunk. The pool is included.", idleHeap, idleStacks),
		row("/size", "Tables, for each empty world", report.Bytes, "With indexes, just after creating them all, without a vacuum.", tableBytes),
	}, err
}

// A fleet is many worlds on one pool.
type fleet struct {
	postgres.Cluster
	worlds []*store.World // nil where closed
}

func (fl *fleet) each(fn func(i int) error) error { return parallel.On(openers, len(fl.worlds), fn) }

func (fl *fleet) open(ctx context.Context) error {
	return fl.each(func(i int) (err error) {
		fl.worlds[i], err = fl.Open(ctx, fmt.Sprint("world ", i), nil)
		return err
	})
}

func (fl *fleet) close() error {
	errs := make([]error, len(fl.worlds))
	_ = fl.each(func(i int) error { // a failure must not leave the others open
		if fl.worlds[i] != nil {
			errs[i], fl.worlds[i] = fl.worlds[i].Close(), nil
		}
		return nil
	})
	return errors.Join(errs...)
}

func (s *Suite) manyWorlds(url string, f figures) (err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return err
	}
	application := fmt.Sprint("voxeldb bench ", os.Getpid())
	config.MaxConns, config.ConnConfig.RuntimeParams["application_name"] = poolSize, application
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(s.ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	fl := fleet{postgres.Cluster{Pool: pool, Lease: s.Effort.lease}, make([]*store.World, s.Effort.openWorlds)}
	defer func() { err = errors.Join(err, fl.close()) }()

	n, heap, stacks := float64(len(fl.worlds)), restingHeap(), stackBytes()
	mark := func(i int) voxel.Cell { return voxel.Block(voxel.BlockID(i + 1)) }
	if err := fl.open(s.ctx); err != nil {
		return err
	}
	empty, err := s.schemaBytes(url)
	if err := errors.Join(err, fl.each(func(i int) error { return fl.worlds[i].Poke(voxel.Pos{}, mark(i)) })); err != nil {
		return err
	}
	f[tableBytes], f[idleHeap], f[idleStacks] = empty/n, max(0, restingHeap()-heap)/n, max(0, stackBytes()-stacks)/n
	if err := s.idle(&fl, f); err != nil {
		return err
	}
	f[connections], err = ask[float64](s, url, `SELECT count(*)::float8 FROM pg_stat_activity WHERE application_name = '`+application+`'`)
	if err := errors.Join(err, fl.close()); err != nil {
		return err
	}
	if err := fl.open(s.ctx); err != nil {
		return err
	}
	return fl.each(func(i int) error {
		got, err := fl.worlds[i].Peek(voxel.Pos{})
		if err == nil && got != mark(i) {
			err = fmt.Errorf("world %d has %v, and should have %v", i, got, mark(i))
		}
		return err
	})
}

// idle leaves the worlds alone for one lease, and records what keeping their leases costs.
func (s *Suite) idle(fl *fleet, f figures) error {
	server, err := ask[[]int32](s, s.Postgres, `SELECT array_agg(pid) FROM pg_stat_activity WHERE inet_server_addr() IS NULL AND pid <> pg_backend_pid()`)
	if err != nil {
		return err
	}
	// A server in a container numbers its processes in its own way.
	server = slices.DeleteFunc(server, func(pid int32) bool {
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
		return string(name) != "postgres\n"
	})
	var renewals float64
	logged, err := s.logged(func() error {
		serverTime, ownTime, sent := startCPUClock(server...), startCPUClock(int32(os.Getpid())), fl.Pool.Stat().AcquireCount()
		select {
		case <-s.ctx.Done():
			return s.ctx.Err()
		case <-time.After(fl.Lease):
		}
		renewals = float64(max(1, fl.Pool.Stat().AcquireCount()-sent))
		if len(serverTime) > 0 {
			f[renewalServer], f[renewalClient] = serverTime.seconds()/renewals, ownTime.seconds()/renewals
		}
		return nil
	})
	if err != nil {
		return err
	}
	f[renewalRate], f[walBytes] = renewals/fl.Lease.Seconds(), logged/renewals
	worlds, err := fl.List(s.ctx)
	held := slices.DeleteFunc(worlds, func(w postgres.WorldInfo) bool { return w.Holder == "" })
	f[lapsedLeases] = float64(len(fl.worlds) - len(held))
	return err
}

func stackBytes() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.StackInuse)
}
