// Package components holds the msgpack values that a world stores beside its
// cells: components, records and block properties. [Raw] is one encoded value,
// and [Set] is the components of one chunk.
//
// # Go values
//
// [Marshal] and [Raw.Decode] follow github.com/vmihailenco/msgpack/v5. A struct
// is a map of its exported fields, with embedded structs inlined, and takes
// that library's tags:
//
//	type Chest struct {
//		Items []Item `msgpack:"items"`
//		Owner string `msgpack:"owner,omitempty,alias:player"`
//		Open  bool   `msgpack:"-"`
//	}
//
// The options as_array, inline and noinline work too; intern is ignored. With
// omitempty an interface is empty only when it is nil. A time.Time keeps its
// instant but not its zone, and is read back in UTC.
//
// A type can convert itself, by msgpack's CustomEncoder or Marshaler, or the
// standard BinaryMarshaler or TextMarshaler, and their decoding counterparts.
// Its output is validated and its panics become errors, but what it does
// through a msgpack.Encoder or Decoder follows that library's rules, not the
// stricter ones here. Functions given to msgpack.Register are consulted only
// for types that have such methods. As with encoding/json, a struct that embeds
// such a type, time.Time included, inherits its methods and stores nothing else.
//
// # Limits
//
// Exceeding [MaxValueBytes], [MaxDepth], [MaxNameBytes] or [MaxSetBytes] gives
// an error that matches store.ErrTooLarge.
package components
