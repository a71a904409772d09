package errs

import (
	"errors"
	"strings"
)

const advice = `; run "voxeldb verify" to see what else is damaged`

// Advise appends advice to run "voxeldb verify" to an [ErrCorrupt]. The advice appears
// once, at the end, however often the error is wrapped and advised. Advise returns any other error as it is.
func Advise(err error) error {
	if !errors.Is(err, ErrCorrupt) {
		return err
	}
	return advised{err}
}

type advised struct{ error }

func (a advised) Error() string { return strings.ReplaceAll(a.error.Error(), advice, "") + advice }
func (a advised) Unwrap() error { return a.error }
