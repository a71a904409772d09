package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestForUsesOneWorkerForEachCoreUpToTheCap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for cores, want := range map[int]int32{2: 2, 64: MaxWorkers} {
		runtime.GOMAXPROCS(cores)
		synctest.Test(t, func(t *testing.T) {
			var started atomic.Int32
			release := make(chan struct{})
			go func() {
				_ = For(100, 0, func(int) error {
					started.Add(1)
					<-release
					return nil
				})
			}()
			synctest.Wait()
			if got := started.Load(); got != want {
				t.Errorf("%d cores ran %d steps at once, want %d", cores, got, want)
			}
			close(release)
		})
	}
}
