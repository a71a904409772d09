package workload

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/store"
)

// A Mode is one way in which a world makes its commits durable.
type Mode string

// The modes: with and without SyncInterval, and with and without WAL.
const (
	Synced      Mode = "synced"
	Interval    Mode = "interval"
	WAL         Mode = "wal"
	WALInterval Mode = "wal-interval"
)

var allModes = ModeList{Synced, Interval, WAL, WALInterval}

// Modes are those to test: all of them, unless the flag -modes lists some.
var Modes = allModes

func init() { flag.Var(&Modes, "modes", "the modes to test, with commas between them") }

// A ModeList is a [flag.Value].
type ModeList []Mode

func (l *ModeList) String() string {
	var names []string
	for _, mode := range *l {
		names = append(names, string(mode))
	}
	return strings.Join(names, ",")
}

// Set implements [flag.Value].
func (l *ModeList) Set(names string) error {
	*l = nil
	for name := range strings.SplitSeq(names, ",") {
		if !slices.Contains(allModes, Mode(name)) {
			return fmt.Errorf("%q is not one of %v", name, &allModes)
		}
		*l = append(*l, Mode(name))
	}
	return nil
}

// NthMode returns the mode of a test's nth run. The runs take the modes in turn.
func NthMode(n int) Mode { return Modes[n%len(Modes)] }

// Options returns the options for a world that takes batches. Its cache holds a few
// chunks, so that most reads evict one and a checkpoint follows every few commits.
// Its ring, if it has one, is full after a few commits too.
func (m Mode) Options() *store.Options {
	o := &store.Options{Shape: Shape, CacheBytes: 128 << 10, WAL: m == WAL || m == WALInterval}
	if m == Interval || m == WALInterval {
		o.SyncInterval = 4 * time.Millisecond
	}
	bridge.SetRingBytes(o, RingBytes)
	return o
}

// RingBytes is the size of a ring that holds seven small commits.
const RingBytes = 64 << 10
