package syntax

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// Canonical returns the canonical form of the valid value b. It is never longer than b.
func Canonical(b []byte) ([]byte, error) {
	r := rewriter{in: b, canonical: true}
	return r.run()
}

// SortMaps returns a copy of the valid value b in which the maps that start at
// the given offsets, which must ascend, are in key order. Nothing else changes.
func SortMaps(b []byte, offsets []int) ([]byte, error) {
	if len(offsets) == 0 {
		return bytes.Clone(b), nil
	}
	r := rewriter{in: b, offsets: offsets}
	out, err := r.run()
	if err == nil && len(out) < len(b) {
		return nil, errors.New("two keys of a map encode alike, so one would be lost")
	}
	return out, err
}

// A rewriter copies a valid value and sorts maps on the way.
type rewriter struct {
	in        []byte
	pos       int   // the offset in in of the next token
	canonical bool  // whether to sort every map and shorten every token
	offsets   []int // the maps to sort, if not every one
	out       Buffer
	enc       *msgpack.Encoder // writes to out
	scratch   []byte           // a map's pairs while they are reordered
	err       error            // the first error from enc
}

func (r *rewriter) run() ([]byte, error) {
	r.out.Bytes = make([]byte, 0, len(r.in))
	r.enc = msgpack.GetEncoder()
	defer msgpack.PutEncoder(r.enc)
	r.enc.Reset(&r.out)
	r.value()
	return r.out.Bytes, r.err
}

// value copies the next value, and returns its first token.
func (r *rewriter) value() Token {
	from, start := r.pos, len(r.out.Bytes)
	t, rest := Next(r.in[from:])
	r.pos = len(r.in) - len(rest)
	// The one-byte header of a short string is already the shortest.
	if !r.canonical || t.Kind == String && r.pos-from == 1+len(t.Data) {
		r.out.Bytes = append(r.out.Bytes, r.in[from:r.pos]...)
	} else if err := encodeShortest(r.enc, t); err != nil {
		r.err = err
	}
	if t.Kind == Map {
		if _, listed := slices.BinarySearch(r.offsets, from); listed || r.canonical {
			r.sortedPairs(start, int(t.Bits))
			return t
		}
	}
	for range t.children() {
		r.value()
	}
	return t
}

// sortedPairs copies the n pairs of the map whose header was written at start,
// in key order: strings first, by their content, and then all others by their
// encoding. Of equal keys it keeps the last.
func (r *rewriter) sortedPairs(start, n int) {
	type span struct {
		key, sortKey, value, end int32 // offsets from start; sortKey skips a string's header
		rank                     int32 // 0 for a string key, and 1 for any other
	}
	offset := func() int32 { return int32(len(r.out.Bytes) - start) }
	spans := slices.Grow(make([]span, 0, 8), n)[:n]
	for i := range spans {
		s := &spans[i]
		s.key = offset()
		key := r.value()
		s.sortKey, s.value, s.rank = s.key, offset(), 1
		if key.Kind == String {
			s.sortKey, s.rank = s.value-int32(len(key.Data)), 0
		}
		r.value()
		s.end = offset()
	}

	written := r.out.Bytes[start:]
	compare := func(a, b span) int {
		return cmp.Or(int(a.rank-b.rank), bytes.Compare(written[a.sortKey:a.value], written[b.sortKey:b.value]))
	}
	inOrder := true
	for i := 1; i < n && inOrder; i++ {
		inOrder = compare(spans[i-1], spans[i]) < 0
	}
	if inOrder {
		return
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(compare(a, b), int(b.key-a.key)) })
	spans = slices.CompactFunc(spans, func(a, b span) bool { return compare(a, b) == 0 })

	r.scratch = append(r.scratch[:0], written...)
	r.out.Bytes = r.out.Bytes[:start]
	r.err = cmp.Or(r.err, r.enc.EncodeMapLen(len(spans)))
	for _, s := range spans {
		r.out.Bytes = append(r.out.Bytes, r.scratch[s.key:s.end]...)
	}
}

// encodeShortest writes t in the shortest form that keeps its value.
func encodeShortest(enc *msgpack.Encoder, t Token) error {
	switch t.Kind {
	case Bool:
		return enc.EncodeBool(t.Bits != 0)
	case Uint:
		return enc.EncodeUint(t.Bits)
	case Negative:
		return enc.EncodeInt(int64(t.Bits))
	case Float32, Float64:
		const quietNaN = 0x7fc00000
		f := t.Float()
		if math.IsNaN(f) {
			return enc.EncodeFloat32(math.Float32frombits(quietNaN))
		} else if float64(float32(f)) == f {
			return enc.EncodeFloat32(float32(f))
		}
		return enc.EncodeFloat64(f)
	case String:
		return enc.EncodeString(string(t.Data))
	case Binary:
		return enc.EncodeBytes(t.Data)
	case Ext:
		if when, ok := t.Time(); ok {
			return enc.EncodeTime(when)
		}
		return cmp.Or(enc.EncodeExtHeader(int8(t.Bits), len(t.Data)), msgpack.RawMessage(t.Data).EncodeMsgpack(enc))
	case Array:
		return enc.EncodeArrayLen(int(t.Bits))
	case Map:
		return enc.EncodeMapLen(int(t.Bits))
	}
	return enc.EncodeNil()
}
