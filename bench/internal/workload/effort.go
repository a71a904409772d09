package workload

import "time"

// An Effort says how much work each run does.
type Effort struct {
	brief, long time.Duration // of runs that stop by the clock
	commits     int           // the most that a brief run by one writer can need
	repeats     int           // of something too quick to time once

	sustainedBatches int    // the most that a sustained run can need
	checkpoints      uint64 // that a sustained run passes through

	pokes, peeks        int
	ticks, editedSpells int
	churnEdits          int
	checkpointChunks    int
	forks               int

	historySpan                    time.Duration // of the reference workload
	lookups, grieferEdits, toggles int

	mapBytes              float64 // of the viewer's tiled world
	panSpells, spellTicks int

	heldWidth, openWorlds int           // in PostgreSQL: of a box, in chunks; and on one pool
	lease                 time.Duration // of those worlds
}

// The efforts.
var (
	// Full gives figures worth publishing.
	Full = Effort{
		brief: 400 * time.Millisecond, long: time.Second, commits: 10_000, repeats: 3,
		sustainedBatches: 6000, checkpoints: 3,
		pokes: 1 << 21, peeks: 1 << 20, churnEdits: 1_000_000, checkpointChunks: 5000,
		ticks: 500, editedSpells: 16, forks: 200,
		historySpan: 30 * 24 * time.Hour, lookups: 300, grieferEdits: 100_000, toggles: 1_500_000,
		mapBytes: 100e6, panSpells: 4, spellTicks: 20,
		heldWidth: 7, openWorlds: 500, lease: 10 * time.Second,
	}
	// Smoke only shows that everything runs and gives the right results.
	Smoke = Effort{
		brief: 10 * time.Millisecond, long: 10 * time.Millisecond, commits: 20, repeats: 1,
		sustainedBatches: 3,
		pokes:            1 << 14, peeks: 1 << 14, churnEdits: 5000, checkpointChunks: 100,
		ticks: 5, editedSpells: 2, forks: 3,
		historySpan: 70 * time.Minute, lookups: 5, grieferEdits: 500, toggles: 2000,
		panSpells: 1, spellTicks: 3,
		heldWidth: 2, openWorlds: 15, lease: 300 * time.Millisecond,
	}
)

const (
	scatteredBatch = 1000
	nearbyBatch    = 64
	// journalCap is the most that voxeldb's journal holds, which its API does not
	// tell. A checkpoint starts at half of it.
	journalCap = 16 << 20
)
