// Package progress joins the reports of several phases of work into one.
package progress

// Phase returns the progress function for phase n, counted from 0, out of count equal
// phases. It reports the overall progress to whole, which may be nil. While a phase's
// total is unknown, the overall progress stays at the start of that phase.
func Phase(whole func(done, total int64), n, count int) func(done, total int64) {
	const resolution = 1000
	return func(done, total int64) {
		if whole != nil {
			whole(int64(n)*resolution+min(done, total)*resolution/max(total, 1), int64(count)*resolution)
		}
	}
}
