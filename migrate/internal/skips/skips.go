// Package skips fills in the part of a report that says what did not come over.
package skips

import "github.com/voxeldb/voxeldb/migrate"

// Add counts s in r, and lists it if there is room.
func Add(r *migrate.Report, s migrate.Skip) {
	r.SkippedTotal++
	if len(r.Skipped) < migrate.MaxSkipped {
		r.Skipped = append(r.Skipped, s)
	}
}
