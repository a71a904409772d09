package store_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// writeHistogram writes a Latency in Prometheus's text format.
func writeHistogram(w io.Writer, name string, l store.Latency) {
	fmt.Fprintf(w, "# TYPE %s histogram\n", name)
	for _, b := range l.Buckets {
		fmt.Fprintf(w, "%s_bucket{le=\"%g\"} %d\n", name, b.UpTo.Seconds(), b.Count)
	}
	fmt.Fprintf(w, "%[1]s_bucket{le=\"+Inf\"} %[2]d\n%[1]s_count %[2]d\n%[1]s_sum %[3]g\n", name, l.Count, l.Total.Seconds())
}

// A server would write this from its handler for /metrics.
func ExampleLatency() {
	dir, err := os.MkdirTemp("", "voxeldb")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	world, err := store.Open(filepath.Join(dir, "world.db"), nil)
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = world.Close() }()
	if err := world.Poke(voxel.At(0, 0, 0), voxel.Block(1)); err != nil {
		log.Panic(err)
	}

	var page strings.Builder
	writeHistogram(&page, "voxeldb_commit_seconds", world.Stats().CommitLatency)
	for line := range strings.Lines(page.String()) {
		if strings.Contains(line, "+Inf") || strings.Contains(line, "_count") {
			fmt.Print(line)
		}
	}
	// Output:
	// voxeldb_commit_seconds_bucket{le="+Inf"} 1
	// voxeldb_commit_seconds_count 1
}
