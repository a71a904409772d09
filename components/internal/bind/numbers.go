package bind

import (
	"fmt"
	"math"
	"reflect"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// setNumber stores t in v, if both are numbers and v can hold it.
func setNumber(v reflect.Value, t syntax.Token) error {
	f, kind, bits := float64(t.Bits), t.Kind, t.Bits
	switch t.Kind {
	case syntax.Uint:
	case syntax.Negative:
		f = float64(int64(bits))
	case syntax.Float32, syntax.Float64: // a whole number counts as an integer too
		if f = t.Float(); f == math.Trunc(f) && f >= 0 && f < 1<<64 {
			kind, bits = syntax.Uint, uint64(f)
		} else if f == math.Trunc(f) && f < 0 && f >= math.MinInt64 {
			kind, bits = syntax.Negative, uint64(int64(f))
		}
	default:
		return mismatch(v, t)
	}
	isInt64 := kind == syntax.Negative || kind == syntax.Uint && bits <= math.MaxInt64
	switch {
	case v.CanInt() && isInt64 && !v.OverflowInt(int64(bits)):
		v.SetInt(int64(bits))
	case v.CanUint() && kind == syntax.Uint && !v.OverflowUint(bits):
		v.SetUint(bits)
	case v.CanFloat() && !v.OverflowFloat(f):
		v.SetFloat(f)
	case v.CanInt() || v.CanUint() || v.CanFloat():
		return fmt.Errorf("%v does not fit in %v", number(t), v.Type())
	default:
		return mismatch(v, t)
	}
	return nil
}

// number returns t as an int64, as a uint64 if it is too large for that, or as a float64.
func number(t syntax.Token) any {
	switch {
	case t.Kind == syntax.Float32 || t.Kind == syntax.Float64:
		return t.Float()
	case t.Kind == syntax.Uint && t.Bits > math.MaxInt64:
		return t.Bits
	}
	return int64(t.Bits)
}
