package latency_test

import (
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/latency"
)

func TestABucketCountsEveryDurationUpToItsBound(t *testing.T) {
	var h latency.Histogram
	h.Add(0)
	want := latency.Summary{Count: 1 + 2*latency.Buckets}
	for i := range latency.Buckets {
		h.Add(latency.Bound(i))
		h.Add(latency.Bound(i) + 1)
		want.Within[i] = uint64(2 + 2*i)
		want.Total += 2*latency.Bound(i) + 1
	}
	if got := h.Summary(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if n := testing.AllocsPerRun(10, func() { h.Add(time.Hour) }); n != 0 {
		t.Errorf("Add makes %v allocations", n)
	}
}
