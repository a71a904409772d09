package engine

import (
	"sync"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/latency"
	"github.com/voxeldb/voxeldb/internal/kv"
)

// meters are what the Engine measures itself. Its parts measure the rest of [Metrics].
type meters struct {
	writerWait, commit latency.Histogram
	failures           failureLog
}

// Failures describes the background failures so far.
type Failures struct {
	Count  uint64
	Last   string
	LastAt time.Time
}

type failureLog struct {
	mu    sync.Mutex
	sofar Failures
}

func (l *failureLog) add(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sofar = Failures{l.sofar.Count + 1, err.Error(), time.Now()}
}

func (l *failureLog) get() Failures {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sofar
}

// Metrics are the figures that only an operator needs.
type Metrics struct {
	WriterWait, Commit, Sync, Checkpoint latency.Summary
	Evictions, BytesWritten              uint64
	Failures                             Failures
}

// Metrics returns the present figures.
func (e *Engine) Metrics() Metrics {
	m := Metrics{
		WriterWait: e.meters.writerWait.Summary(), Commit: e.meters.commit.Summary(),
		Sync: e.log.Syncs.Summary(), Checkpoint: e.writeback.Durations.Summary(),
		Evictions: e.Cache.Evictions(), Failures: e.meters.failures.get(),
	}
	if store, ok := e.store.(kv.WriteCounter); ok {
		m.BytesWritten = store.BytesWritten()
	}
	return m
}
