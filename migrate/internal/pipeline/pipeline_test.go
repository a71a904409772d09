package pipeline_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
)

func TestMain(m *testing.M) {
	runtime.GOMAXPROCS(4)
	goleak.VerifyTestMain(m)
}

func TestResultsKeepTheirOrderWithinTheWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []int
		ahead := 0
		inputs := func(yield func(int, error) bool) {
			for i := 0; i < 10 && yield(i, nil); i++ {
				ahead = max(ahead, i+1-len(got))
			}
		}
		err := pipeline.Map(t.Context(), inputs, func(i int) (int, error) {
			time.Sleep(time.Duration(10-i) * time.Second)
			return i * i, nil
		}, func(n int) error {
			got = append(got, n)
			return nil
		})
		if err != nil || ahead != 7 || !slices.Equal(got, []int{0, 1, 4, 9, 16, 25, 36, 49, 64, 81}) {
			t.Errorf("got %v and %v, with %d unused when the next was read", got, err, ahead)
		}
	})
}

func TestFirstErrorInInputOrderWins(t *testing.T) {
	errInput, errWork, errUse := errors.New("input"), errors.New("work"), errors.New("use")
	for want, at := range map[error]map[error]int{
		errInput: {errInput: 3, errWork: 4, errUse: 5},
		errWork:  {errInput: 5, errWork: 3, errUse: 4},
		errUse:   {errInput: 5, errWork: 4, errUse: 3},
	} {
		fail := func(err error, i int) error {
			if at[err] == i {
				return err
			}
			return nil
		}
		var used []int
		err := pipeline.Map(t.Context(),
			func(yield func(int, error) bool) {
				for i := range 100 {
					if !yield(i, fail(errInput, i)) {
						return
					}
				}
			},
			func(i int) (int, error) { return i, fail(errWork, i) },
			func(i int) error {
				if at[errUse] != i {
					used = append(used, i)
				}
				return fail(errUse, i)
			})
		if !errors.Is(err, want) || !slices.Equal(used, []int{0, 1, 2}) {
			t.Errorf("got %v after %v, want %v", err, used, want)
		}
	}
}

func TestNoResultIsUsedAfterCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := pipeline.Map(ctx, pipeline.Slice([]int{0, 1, 2, 3}), func(i int) (int, error) {
		if i == 3 { // reached only if all four run at once
			cancel()
		}
		<-ctx.Done()
		return i, nil
	}, func(int) error { return errors.New("a result was used") })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
