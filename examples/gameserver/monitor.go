package main

import (
	"fmt"
	"io"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/store"
)

// A monitor prints a line about the recent ticks now and then.
type monitor struct {
	world       *store.World
	out         io.Writer
	every       time.Duration
	start, last time.Time
	ticks       []time.Duration
}

func newMonitor(world *store.World, out io.Writer, every time.Duration) *monitor {
	fmt.Fprintln(out, "   time |  tick ms: median     p99     max | MiB: live heap    held   cache    file | checkpoints")
	return &monitor{world: world, out: out, every: every, start: time.Now(), last: time.Now()}
}

func (m *monitor) tick(took time.Duration) {
	if m.ticks = append(m.ticks, took); time.Since(m.last) < m.every {
		return
	}
	slices.Sort(m.ticks)
	ms := func(percentile int) float64 { return m.ticks[(len(m.ticks)-1)*percentile/100].Seconds() * 1000 }
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	s := m.world.Stats()
	fmt.Fprintf(m.out, "%7v | %16.2f %7.2f %7.2f | %14d %7d %7d %7d | %11d\n", time.Since(m.start).Round(time.Second),
		ms(50), ms(99), ms(100), heap[0].Value.Uint64()>>20, s.HeldBytes>>20, s.CacheBytes>>20, s.FileBytes>>20, s.Checkpoints)
	m.ticks, m.last = m.ticks[:0], time.Now()
}
