package pack

import (
	"bytes"
	"math"
	"slices"
)

// CompareKeys orders two encoded values as map keys: strings first, by their
// content, and then all others by their encoding.
func CompareKeys(a, b []byte) int {
	s, _ := Next(a)
	t, _ := Next(b)
	switch {
	case s.Kind == String && t.Kind == String:
		return bytes.Compare(s.Data, t.Data)
	case s.Kind == String:
		return -1
	case t.Kind == String:
		return +1
	}
	return bytes.Compare(a, b)
}

// Canonical returns the canonical form of the valid value b. It is never longer than b.
func Canonical(b []byte) []byte {
	c := canonicalizer{in: b, out: make([]byte, 0, len(b))}
	c.value()
	return c.out
}

type canonicalizer struct {
	in, out []byte
	scratch []byte // a map's pairs while they are reordered
}

func (c *canonicalizer) value() {
	var t Token
	t, c.in = Next(c.in)
	switch t.Kind {
	case Nil:
		c.out = AppendNil(c.out)
	case Bool:
		c.out = AppendBool(c.out, t.Bits != 0)
	case Uint:
		c.out = AppendUint(c.out, t.Bits)
	case Negative:
		c.out = AppendInt(c.out, int64(t.Bits))
	case Float32, Float64:
		c.out = appendShortestFloat(c.out, t.Float())
	case String:
		c.out = AppendString(c.out, t.Data)
	case Binary:
		c.out = AppendBinary(c.out, t.Data)
	case Ext:
		if when, ok := t.Time(); ok {
			c.out = AppendTime(c.out, when)
		} else {
			c.out = appendExt(c.out, byte(t.Bits), t.Data)
		}
	case Array:
		c.out = AppendArray(c.out, int(t.Bits))
		for range t.Bits {
			c.value()
		}
	case Map:
		c.pairs(int(t.Bits))
	}
}

// pairs writes a map of n pairs in key order. Of equal keys the last is kept.
func (c *canonicalizer) pairs(n int) {
	type span struct{ key, value, end int32 } // offsets from start
	start := len(c.out)
	offset := func() int32 { return int32(len(c.out) - start) }

	c.out = AppendMap(c.out, n)
	spans := make([]span, n)
	for i := range spans {
		spans[i].key = offset()
		c.value()
		spans[i].value = offset()
		c.value()
		spans[i].end = offset()
	}

	written := c.out[start:]
	compare := func(a, b span) int { return CompareKeys(written[a.key:a.value], written[b.key:b.value]) }
	inOrder := true
	for i := 1; i < n && inOrder; i++ {
		inOrder = compare(spans[i-1], spans[i]) < 0
	}
	if inOrder {
		return
	}
	slices.SortFunc(spans, func(a, b span) int {
		if order := compare(a, b); order != 0 {
			return order
		}
		return int(b.key - a.key)
	})
	spans = slices.CompactFunc(spans, func(a, b span) bool { return compare(a, b) == 0 })

	c.scratch = append(c.scratch[:0], written...)
	c.out = AppendMap(c.out[:start], len(spans))
	for _, s := range spans {
		c.out = append(c.out, c.scratch[s.key:s.end]...)
	}
}

func appendShortestFloat(dst []byte, f float64) []byte {
	const quietNaN = 0x7fc00000
	switch {
	case math.IsNaN(f):
		return AppendFloat32(dst, math.Float32frombits(quietNaN))
	case float64(float32(f)) == f:
		return AppendFloat32(dst, float32(f))
	}
	return AppendFloat64(dst, f)
}
