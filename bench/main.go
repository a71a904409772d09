// Bench measures voxeldb beside other ways to store a voxel world. It prints a
// Markdown table and writes a chart.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/bench/internal/workload"
)

// release is the first release. It is set by a file that with-release.sh adds to its build.
var release *contestant.Kind

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt does not wait for the files to be removed
	switch err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); {
	case errors.Is(err, errUsage):
		os.Exit(2)
	case err != nil && !errors.Is(err, flag.ErrHelp):
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (err error) {
	o, err := parseFlags(args, stderr)
	if err != nil {
		return err
	}
	config, err := o.config()
	if err != nil {
		return err
	}
	if config.Dir, err = os.MkdirTemp(o.dir, "voxeldb-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(config.Dir)) }()
	if o.cpuProfile != "" {
		var profile *os.File
		if profile, err = os.Create(o.cpuProfile); err != nil {
			return err
		}
		defer func() { pprof.StopCPUProfile(); err = errors.Join(err, profile.Close()) }()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
	}

	var rows []report.Row
	suite := workload.NewSuite(ctx, config)
	for _, w := range o.workloads {
		start := time.Now()
		more, err := suite.Run(w)
		if err != nil {
			return err
		}
		rows = append(rows, more...)
		fmt.Fprintf(stderr, "%-18s %5.1f s\n", w.Name, time.Since(start).Seconds())
	}

	setting := o.describe(config)
	fmt.Fprintf(stdout, "%s\n\n%s", setting, report.Table(rows, config.Columns()))
	if chart := report.Chart(rows, setting); chart != "" && o.chart != "" {
		return os.WriteFile(o.chart, []byte(chart), 0o644)
	}
	return nil
}

func (o options) config() (c workload.Config, err error) {
	c = workload.Config{
		Release: release, Rounds: o.rounds, LongRounds: o.longRounds, Effort: workload.Full,
		Anvil: o.anvil, ChunkStories: o.chunkStories, ScaleBytes: int64(o.scaleMB) * 1e6,
		Postgres: os.Getenv("VOXELDB_POSTGRES"),
	}
	if err := c.Choose(o.contestants, o.peers); err != nil {
		return c, err
	}
	// A mistyped folder is reported now, and not minutes into the run.
	for _, dir := range []string{o.anvil, o.chunkStories, filepath.Dir(o.chart)} {
		if _, err := os.Stat(dir); dir != "" && err != nil {
			return c, err
		}
	}
	width, depth := 15, 12 // 900 chunks
	if o.smoke {
		c.Rounds, c.Effort, width, depth = 1, workload.Smoke, 2, 2
	}
	if o.world == "" {
		c.World = terrain.Generate(width, depth)
	} else {
		c.World, err = terrain.Load(o.world)
	}
	return c, err
}

func (o options) describe(c workload.Config) string {
	world, rounds := "Generated terrain", fmt.Sprintf("rounds: %d", c.Rounds)
	if c.LongRounds < c.Rounds {
		rounds += fmt.Sprintf(" (%d for latency, thrash and each kind of scattered)", c.LongRounds)
	}
	if o.world != "" {
		world = filepath.Base(o.world)
	}
	if o.smoke {
		rounds = "a smoke run, whose figures mean nothing"
	}
	return fmt.Sprintf("%s, %d chunks; %d cores, %s/%s, %s; %s.",
		world, len(c.World.Positions), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version(), rounds)
}
