package main

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/voxeldb/voxeldb/store"
)

// withProgress runs work and, if standard error is a terminal and the work takes
// a while, shows how far it is. Otherwise the progress that work gets is nil.
func withProgress[T any](cmd *cobra.Command, label string, work func(store.Progress) (T, error)) (T, error) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return work(nil)
	}
	m := &progressMeter{out: cmd.ErrOrStderr(), label: label}
	finished := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { m.drawUntil(finished) })
	defer drawing.Wait()
	defer close(finished)
	return work(m.report)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// A progressMeter is a bar, or a spinner while the total is unknown. It is redrawn
// on a timer, so reporting progress does not slow the work.
type progressMeter struct {
	out         io.Writer
	label       string
	done, total atomic.Int64
}

func (m *progressMeter) report(done, total int64) {
	m.done.Store(done)
	m.total.Store(total)
}

// drawUntil redraws until finished is closed. It ignores the terminal's errors, which
// are no reason to stop the work.
func (m *progressMeter) drawUntil(finished <-chan struct{}) {
	const delay, interval, steps, spinner = 300 * time.Millisecond, 100 * time.Millisecond, 1000, -1
	var bar *progressbar.ProgressBar
	var length int64
	erase := func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
	defer erase()
	for wait := delay; ; wait = interval {
		select {
		case <-finished:
			return
		case <-time.After(wait):
		}
		done, total, wanted := m.done.Load(), m.total.Load(), int64(spinner)
		if total > 0 {
			wanted = steps
		}
		if wanted != length {
			erase()
			bar, length = m.newBar(wanted), wanted
		}
		if total > 0 {
			// Stop short of 100%, because the library never redraws a bar that has been full.
			_ = bar.Set(min(int(steps*float64(done)/float64(total)), steps-1))
		} else {
			_ = bar.Add(1)
		}
	}
}

func (m *progressMeter) newBar(length int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(length,
		progressbar.OptionSetWriter(m.out),
		progressbar.OptionSetDescription(m.label),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
}
