package commit

import (
	"context"
	"time"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/base/parallel"
)

// flushBytes is how much may queue up before the interval is cut short.
const flushBytes = 1 << 20

func (l *Log) signal() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Run writes acknowledged commits in the background until ctx is done, and
// retries after telling report of a failure. Only a Log with an interval needs it.
func (l *Log) Run(ctx context.Context, report func(error)) {
	// Half of the interval is left for the write itself.
	delay := l.Interval / 2
	timer := time.NewTimer(delay)
	timer.Stop()
	defer timer.Stop()
	for armed := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-l.wake:
			if !l.urgent() {
				if !armed {
					timer.Reset(delay)
				}
				armed = true
				continue
			}
		case <-timer.C:
		}
		// Half of the cores are left to the game.
		err := l.flush(max(1, parallel.Workers()/2))
		if err != nil {
			report(err)
		}
		const retryDelay = 100 * time.Millisecond
		if armed = err != nil && !errs.EndsWriting(err); armed {
			timer.Reset(retryDelay)
		} else {
			timer.Stop()
		}
	}
}

func (l *Log) urgent() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queued.bytes >= flushBytes && l.failed == nil
}
