package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/voxeldb/voxeldb/bench/internal/workload"
)

type options struct {
	world, anvil, chunkStories  string
	dir, chart, cpuProfile      string
	workloads                   []workload.Workload
	contestants                 []string
	peers, smoke                bool
	rounds, longRounds, scaleMB int
}

// errUsage means that the flags were wrong, and that the user has been told.
var errUsage = errors.New("usage")

func parseFlags(args []string, stderr io.Writer) (o options, err error) {
	f := flag.NewFlagSet("bench", flag.ContinueOnError)
	f.SetOutput(stderr)
	f.StringVar(&o.world, "world", "", "measure on the cells of this world `file`, which is only read (default: generated terrain)")
	f.StringVar(&o.anvil, "anvil", "", "a Minecraft world's `folder`, 1.18 or later, for load/go-mc and size/anvil")
	f.StringVar(&o.chunkStories, "chunkstories", "", "a Chunk Stories world's `folder`, for size/chunkstories")
	only := f.String("only", "", "run only these `workloads`, of "+strings.Join(workload.Names(), ","))
	contestants := f.String("contestants", "", "run only these `contestants`, of "+strings.Join(workload.ContestantFlags(), ","))
	f.BoolVar(&o.peers, "peers", true, "measure the peers; -peers=false leaves voxeldb, its release and the floors")
	f.IntVar(&o.rounds, "rounds", 3, "how many times each contestant runs each workload")
	f.IntVar(&o.longRounds, "long-rounds", 3, "the most rounds for latency, thrash and each kind of scattered, which wait for checkpoints")
	f.IntVar(&o.scaleMB, "scale-mb", 0, "the `size` of the larger file in the scale rows, such as 1000 (default: ten times the world)")
	f.StringVar(&o.dir, "dir", ".", "a `folder` on the disk to measure, for temporary files")
	f.StringVar(&o.chart, "chart", "chart.svg", "write the chart to this `file`, unless it is empty")
	f.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile to this `file`, with the tag \"contestant\"")
	f.BoolVar(&o.smoke, "smoke", false, "run everything once and briefly, to check results; the times mean nothing")
	if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
		return o, err
	} else if err != nil {
		return o, errUsage
	}
	switch {
	case f.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", f.Arg(0))
	case o.rounds < 1 || o.longRounds < 1:
		return o, errors.New("-rounds and -long-rounds must be at least 1")
	case o.scaleMB < 0:
		return o, errors.New("-scale-mb cannot be negative")
	}
	o.contestants = splitList(*contestants)
	o.workloads, err = workload.Select(splitList(*only))
	return o, err
}

func splitList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}
