package bind

import (
	"reflect"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/voxeldb/voxeldb/components/internal/syntax"
)

// maxPooled is the largest buffer that is worth keeping between calls.
const maxPooled = 64 << 10

// An output collects what the library writes.
type output struct {
	syntax.Buffer
	enc  *msgpack.Encoder // writes to Buffer
	maps []int            // the offsets of the Go maps that the library did not sort
}

var outputs = sync.Pool{New: func() any {
	out := new(output)
	out.enc = configure(msgpack.NewEncoder(&out.Buffer))
	return out
}}

func configure(enc *msgpack.Encoder) *msgpack.Encoder {
	enc.UseCompactInts(true)
	return enc.SetSortMapKeys(true)
}

// Encode returns value as one valid msgpack value.
func (c *Codec) Encode(value any) (b []byte, err error) {
	if value == nil {
		return msgpack.Marshal(nil)
	}
	defer catch(&err)
	v := reflect.ValueOf(value)
	g, info := guard{codec: c}, c.infoOf(v.Type())
	if err := g.check(v, info, 0); err != nil {
		return nil, err
	}

	out := outputs.Get().(*output)
	out.Bytes, out.maps = out.Bytes[:0], out.maps[:0]
	if g.needsShim {
		v = reflect.ValueOf(&shim{c, out, v, info})
	}
	if err := out.enc.EncodeValue(v); err != nil {
		return nil, err
	}

	if g.needsValidation {
		if err := syntax.Validate(out.Bytes); err != nil {
			return nil, err
		}
	}
	b, err = syntax.SortMaps(out.Bytes, out.maps)
	if cap(out.Bytes) <= maxPooled {
		outputs.Put(out)
	}
	return b, err
}
