package errs

import (
	"errors"
	"strings"
)

const advice = `; run "voxeldb verify" to see what else is damaged`

// Advise makes an [ErrCorrupt] about a world end with what to do next, once
// however often it is wrapped. It returns any other error as it is.
func Advise(err error) error {
	if !errors.Is(err, ErrCorrupt) {
		return err
	}
	return advised{err}
}

type advised struct{ error }

func (a advised) Error() string { return strings.ReplaceAll(a.error.Error(), advice, "") + advice }
func (a advised) Unwrap() error { return a.error }
