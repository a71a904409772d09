package workload

import (
	"fmt"
	"os"
	"path/filepath"
)

// A cpuClock measures the CPU time of some processes, on Linux. It maps the file that has each
// thread's time to the nanoseconds in it at the start. It is empty if it cannot see the processes.
type cpuClock map[string]float64

func startCPUClock(pids ...int32) cpuClock {
	c := cpuClock{}
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is valid
		for _, path := range threads {
			c[path] = threadTime(path)
		}
	}
	return c
}

// seconds returns the time since the start, in the threads that have run throughout.
func (c cpuClock) seconds() (total float64) {
	for path, start := range c {
		total += max(0, threadTime(path)-start) / 1e9
	}
	return total
}

// threadTime returns 0 for a thread that has ended.
func threadTime(path string) (nanoseconds float64) {
	text, _ := os.ReadFile(path)
	_, _ = fmt.Sscan(string(text), &nanoseconds)
	return nanoseconds
}
