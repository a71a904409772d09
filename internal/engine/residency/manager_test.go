package residency

import (
	"context"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// A lockWatcher is a Source that counts the units measured under the manager's lock.
type lockWatcher struct {
	manager        *Manager
	measured, held int
}

func (*lockWatcher) Load(context.Context, item.Key) error { return nil }

func (*lockWatcher) Unload(item.Key) {}

func (w *lockWatcher) Bytes(item.Key) int64 {
	if w.measured++; w.manager.mu.TryLock() {
		w.manager.mu.Unlock()
	} else {
		w.held++
	}
	return 1
}

func TestUsageMeasuresNothingUnderTheLock(t *testing.T) {
	const holders, units = 1000, 10
	w := new(lockWatcher)
	m := New(w, 1<<30, 1)
	w.manager = m
	defer m.Close()
	for i := range holders {
		var wants []Want
		for y := range units {
			wants = append(wants, Want{Key: item.Main.At(item.Cells, chunk.Pos{X: i, Y: y})})
		}
		if _, err := m.Hold(new(Holder), Claim{Kind: Box}, wants); err != nil {
			t.Fatal(err)
		}
	}
	m.running.Wait()
	usage := m.Usage()
	if len(usage) != holders || usage[holders-1] != (Usage{Chunks: units, Bytes: units}) {
		t.Errorf("got %d holders, the last with %+v", len(usage), usage[len(usage)-1])
	}
	if w.measured != holders*units || w.held != 0 {
		t.Errorf("measured %d units, %d of them under the lock", w.measured, w.held)
	}
}
