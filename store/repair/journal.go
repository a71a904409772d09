package repair

import (
	"context"
	"math"
	"slices"

	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/format/journal"
)

// commitsIn returns, in order, the commits that have an intact seal in a bucket,
// which is the journal or the bucket of edits that were set aside.
func commitsIn(ctx context.Context, t *tree, bucket string) (commits []uint64) {
	t.eachSeal(ctx, bucket, func(p disk.Part) {
		if commit, ok := journal.ParseKey(p.Key); ok {
			commits = append(commits, commit)
		}
	})
	return sortedSet(commits)
}

func sortedSet(commits []uint64) []uint64 {
	slices.Sort(commits)
	return slices.Compact(commits)
}

// followJournal calls read on each group after a checkpoint, and returns the last
// commit that there is a sign of. Where read fails, it calls missing and resumes
// with the next of starts, which are sorted.
func followJournal(checkpoint, head uint64, starts []uint64, read func(first uint64) (last uint64, err error), missing func(first, last uint64, err error)) uint64 {
	done := checkpoint
	for done < math.MaxUint64-1 {
		last, err := read(done + 1)
		if err != nil {
			if i, _ := slices.BinarySearch(starts, done+2); i < len(starts) {
				last = starts[i] - 1
			} else if last = head; head <= done {
				break
			}
			missing(done+1, last, err)
		}
		done = last
	}
	return done
}

func aboutCommits(problem Problem, first, last uint64, detail string) Finding {
	return Finding{Problem: problem, Place: Place{Kind: Journal}, Commits: [2]uint64{first, last}, Detail: detail}
}
