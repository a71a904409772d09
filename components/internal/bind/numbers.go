package bind

import (
	"fmt"
	"math"
	"reflect"

	"github.com/voxeldb/voxeldb/components/internal/pack"
)

// setNumber stores t in v, if both are numbers and v can hold it.
func setNumber(v reflect.Value, t pack.Token) error {
	isFloat := t.Kind == pack.Float32 || t.Kind == pack.Float64
	if !isFloat && t.Kind != pack.Uint && t.Kind != pack.Negative {
		return mismatch(v, t)
	}
	n := t
	if isFloat && !v.CanFloat() {
		n = wholeNumber(t.Float())
	}
	switch {
	case v.CanInt():
		signed := n.Kind == pack.Negative || n.Kind == pack.Uint && n.Bits <= math.MaxInt64
		if signed && !v.OverflowInt(int64(n.Bits)) {
			v.SetInt(int64(n.Bits))
			return nil
		}
	case v.CanUint():
		if n.Kind == pack.Uint && !v.OverflowUint(n.Bits) {
			v.SetUint(n.Bits)
			return nil
		}
	case v.CanFloat():
		if f := toFloat(t); !v.OverflowFloat(f) {
			v.SetFloat(f)
			return nil
		}
	default:
		return mismatch(v, t)
	}
	return fmt.Errorf("%v does not fit in %v", number(t), v.Type())
}

// wholeNumber returns f as an integer token, which is Invalid if none equals f.
func wholeNumber(f float64) pack.Token {
	switch {
	case f != math.Trunc(f) || f < math.MinInt64 || f >= 1<<64:
		return pack.Token{}
	case f < 0:
		return pack.Token{Kind: pack.Negative, Bits: uint64(int64(f))}
	}
	return pack.Token{Kind: pack.Uint, Bits: uint64(f)}
}

func toFloat(t pack.Token) float64 {
	switch t.Kind {
	case pack.Uint:
		return float64(t.Bits)
	case pack.Negative:
		return float64(int64(t.Bits))
	}
	return t.Float()
}

// number returns t as an int64, as a uint64 if it must, or as a float64.
func number(t pack.Token) any {
	switch {
	case t.Kind == pack.Float32 || t.Kind == pack.Float64:
		return t.Float()
	case t.Kind == pack.Uint && t.Bits > math.MaxInt64:
		return t.Bits
	}
	return int64(t.Bits)
}
