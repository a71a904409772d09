// Package progress joins the reports of several phases of work into one.
package progress

// Phase returns the report of the nth of some equal parts of what whole, which
// may be nil, is told about. A part whose total is unknown stays at its start.
func Phase(whole func(done, total int64), n, of int) func(done, total int64) {
	const resolution = 1000
	return func(done, total int64) {
		if whole != nil {
			whole(int64(n)*resolution+min(done, total)*resolution/max(total, 1), int64(of)*resolution)
		}
	}
}
