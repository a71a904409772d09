package workload

import (
	"runtime"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/voxel"
)

// A script is batches of edits. Each contestant plays it from the start.
type script struct {
	edits []terrain.Edit
	batch int
}

func newScript(w *terrain.World, batches, size int, draw func(*terrain.Places, int) []voxel.Pos) script {
	places, editor := terrain.NewPlaces(w), terrain.NewEditor(w)
	edits := make([]terrain.Edit, 0, batches*size)
	for range batches {
		edits = append(edits, editor.Edit(draw(places, size))...)
	}
	return script{edits, size}
}

// A playback is the part of a script that was committed.
type playback struct {
	edits   []terrain.Edit
	seconds []float64 // of each batch
	start   time.Time
}

// play commits batches until the script ends, or until done is true after one.
func (sc script) play(apply func([]terrain.Edit) error, done func(*playback) bool) (*playback, error) {
	p := &playback{seconds: make([]float64, 0, len(sc.edits)/sc.batch+1)}
	runtime.GC()
	p.start = time.Now()
	for n := 0; n < len(sc.edits) && (n == 0 || !done(p)); n = len(p.edits) {
		p.edits = sc.edits[:min(n+sc.batch, len(sc.edits))]
		seconds, err := timed(func() error { return apply(p.edits[n:]) })
		if err != nil {
			return p, err
		}
		p.seconds = append(p.seconds, seconds)
	}
	return p, nil
}

// perBatch returns the seconds since the start, for each batch.
func (p *playback) perBatch() float64 { return time.Since(p.start).Seconds() / float64(len(p.seconds)) }

func after(d time.Duration) func(*playback) bool {
	return func(p *playback) bool { return time.Since(p.start) >= d }
}

func never(*playback) bool { return false }
