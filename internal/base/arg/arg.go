// Package arg checks and completes the arguments that callers pass: names, destinations and options.
package arg

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/voxeldb/voxeldb/internal/base/errs"
)

// MaxNameBytes is the longest name or key.
const MaxNameBytes = 1024

// CheckName returns an error if name is empty or longer than [MaxNameBytes].
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("name is empty")
	case len(name) > MaxNameBytes:
		return fmt.Errorf("%w: name is %d bytes, over the limit of %d", errs.ErrTooLarge, len(name), MaxNameBytes)
	}
	return nil
}

// Reset zeroes *dst. It returns an error if dst is not a non-nil pointer.
func Reset(dst any) error {
	v := reflect.ValueOf(dst)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return fmt.Errorf("decode into %T: the destination must be a non-nil pointer", dst)
	}
	v.Elem().SetZero()
	return nil
}

// OrZero returns a copy of a caller's options. Nil is the zero value.
func OrZero[T any](options *T) (o T) {
	if options != nil {
		o = *options
	}
	return o
}
