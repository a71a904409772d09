// Package components holds the msgpack values that a world stores beside its
// cells: components, records and block properties. [Raw] is one encoded value,
// and [Set] is the components of one chunk.
//
// # Go values
//
// [Marshal] encodes with github.com/vmihailenco/msgpack/v5, and [Raw.Decode]
// reads what that library writes. A struct is a map of its exported fields,
// with embedded structs inlined, and takes the library's tags:
//
//	type Chest struct {
//		Items []Item `msgpack:"items"`
//		Owner string `msgpack:"owner,omitempty,alias:player"`
//		Open  bool   `msgpack:"-"`
//		ID    string `msgpack:"'minecraft:id'"` // quote a name that has a colon or a comma
//	}
//
// The options as_array, inline and noinline work too; intern is ignored. With
// omitempty an interface is empty only when it is nil. A time.Time keeps its
// instant but not its zone, and is read back in UTC.
//
// An embedded struct is stored as a nested map if one of its fields has the
// same name as a field of the outer struct, so that both are kept. Decode reads
// the nested and the inlined form, so adding such a field loses no stored data.
//
// # Types that encode themselves
//
// A type can implement msgpack's CustomEncoder or Marshaler, or the standard
// BinaryMarshaler or TextMarshaler, and their decoding counterparts. Its output
// is validated and its panics become errors. Go maps that it passes to its
// msgpack.Encoder are sorted, while pairs that it writes one by one keep their
// order. Otherwise its Encoder and Decoder follow the library's rules, not the
// stricter ones here. Functions given to msgpack.Register are used only for
// types that have such methods. As with encoding/json, a struct that embeds
// such a type, time.Time included, inherits its methods and stores nothing else.
//
// # Values that need another type to be read
//
// Marshal accepts these, but Decode cannot read them into the type that they
// came from, and its error says so:
//
//   - A value in an interface that has methods, such as an element of a []Shape.
//     Its Go type is not stored. Read it into a concrete type, any or Raw, or
//     give the concrete type to msgpack.RegisterExt before writing it.
//   - A type that has an encoding method but no decoding method, such as
//     MarshalText without UnmarshalText. Add the method, or read the text into
//     a string.
//
// # Limits
//
// Exceeding [MaxValueBytes], [MaxDepth], [MaxNameBytes] or [MaxSetBytes] gives
// an error that matches store.ErrTooLarge.
package components
