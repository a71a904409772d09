package item

import "iter"

// A Reader reads the items of one consistent state of a world.
type Reader interface {
	// Get returns an item's value, or nil if it is absent.
	Get(Key) (Value, error)
	// Keys yields the keys of the items that exist in a range, in order. An error ends it.
	Keys(Range) iter.Seq2[Key, error]
}
