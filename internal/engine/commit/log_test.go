package commit_test

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/engine/cache"
	"github.com/voxeldb/voxeldb/internal/engine/commit"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

func TestARecordWithTooManySegmentsIsRefusedBeforeItIsAcknowledged(t *testing.T) {
	size := journal.MaxGroupBytes
	if size > math.MaxInt {
		t.Skip("no slice is that long on this system")
	}
	log := commit.New(commit.Config{Cache: cache.New(1<<20, 0), Interval: time.Hour, Publish: func(journal.Record) {}})
	changes := []cache.Change{{Key: item.Named(item.Record, "k"), Value: item.Raw{0}}}
	// The record is never touched, so it takes address space but no memory.
	if _, err := log.Append(commit.Commit{Record: make(journal.Record, size), Changes: changes}); !errors.Is(err, errs.ErrTooLarge) {
		t.Fatalf("got %v, want ErrTooLarge", err)
	}
	if head := log.Status().Head; head != 0 {
		t.Errorf("the head is %d after a refusal", head)
	}
}
