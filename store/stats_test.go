package store_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func wantLatency(t *testing.T, what string, got store.Latency, durations ...time.Duration) {
	t.Helper()
	want := store.Latency{Count: uint64(len(durations)), Buckets: make([]store.LatencyBucket, 26)}
	for i := range want.Buckets {
		want.Buckets[i].UpTo = time.Microsecond << i
	}
	for _, d := range durations {
		want.Total += d
		for i, b := range want.Buckets {
			if d <= b.UpTo {
				want.Buckets[i].Count++
			}
		}
	}
	equal(t, what, fmt.Sprint(got), fmt.Sprint(want))
}

func TestStatsTimeEachStepOfACommitApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const inFunction, perWrite = time.Second, 3 * time.Millisecond
		w, disk := newTapped(t, store.Options{})
		var writing time.Duration
		disk.intercept(func(b kv.Batch, apply func() error) error {
			if len(b) > 0 {
				writing += perWrite
				time.Sleep(perWrite)
			}
			return apply()
		})
		go func() {
			_ = w.Update(func(*store.Tx) error { time.Sleep(inFunction); return nil })
		}()
		synctest.Wait()
		update(t, w, func(tx *store.Tx) {
			time.Sleep(inFunction)
			check(t, tx.Poke(voxel.Pos{}, stone))
		})
		writing = 0
		check(t, bridge.Checkpoint(t.Context(), w))
		s := w.Stats()
		wantLatency(t, "writer wait", s.WriterWait, 0, inFunction)
		wantLatency(t, "commits", s.CommitLatency, perWrite)
		wantLatency(t, "syncs", s.SyncLatency, perWrite)
		wantLatency(t, "checkpoints", s.CheckpointTime, writing)
	})
}

func TestStatsCountEvictionsAndBytesWritten(t *testing.T) {
	const records, size = 40, 32 << 10
	for _, o := range []store.Options{{}, {WAL: true}, {CacheBytes: 256 << 10}} {
		w := newWorld(t, &o)
		equal(t, "bytes written by opening", w.Stats().BytesWritten, 0)
		check(t, w.Poke(voxel.Pos{}, stone)) // which makes the ring
		before := w.Stats().BytesWritten
		for i := range records {
			update(t, w, func(tx *store.Tx) { check(t, tx.SetRecord(strconv.Itoa(i), noise(size))) })
		}
		s := w.Stats()
		if written := s.BytesWritten - before; written < records*size || written > 10*records*size {
			t.Errorf("%+v: %d bytes written for %d", o, written, records*size)
		}
		equal(t, "something was evicted", s.Evictions > 0, o.CacheBytes != 0)
	}
}

func TestStatsKeepTheLastBackgroundErrorThroughJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, disk := newTapped(t, store.Options{})
		check(t, w.Poke(voxel.Pos{}, stone))
		equal(t, "the error of a healthy world", w.Stats().LastBackgroundError, "")
		disk.intercept(func(kv.Batch, func() error) error { return syscall.ENOSPC })
		bridge.StartCheckpoint(w)
		synctest.Wait()
		disk.intercept(nil)
		wantErr(t, w.Sync(), store.ErrBackground)

		text, err := json.Marshal(w.Stats())
		check(t, err)
		var s store.Stats
		check(t, json.Unmarshal(text, &s))
		equal(t, "errors", s.BackgroundErrors, 1)
		equal(t, s.LastBackgroundError, strings.Contains(s.LastBackgroundError, syscall.ENOSPC.Error()), true)
		equal(t, "its age", time.Since(s.LastBackgroundErrorAt), 0)
		equal(t, "a histogram", fmt.Sprint(s.CommitLatency), fmt.Sprint(w.Stats().CommitLatency))
	})
}
