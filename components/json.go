package components

import "github.com/voxeldb/voxeldb/components/internal/syntax"

// MarshalJSON returns r as JSON, with maps in their stored order. A nil Raw is
// null. Every valid value has a JSON form:
//
//	float            a number with a point or an exponent: 1.0
//	NaN, infinities  "NaN", "Infinity", "-Infinity"
//	invalid UTF-8    U+FFFD for each bad byte
//	binary data      a base64 string
//	time             an RFC 3339 string in UTC, for years 0 to 9999
//	other extension  {"ext":type,"data":"base64"}
//	scalar map key   its JSON form, quoted unless it is a string: "7", "true"
//	other map key    its msgpack encoding as a base64 string
//
// [Raw.UnmarshalJSON] reads these as the plain strings and maps that they
// appear to be, so JSON is not a lossless copy of every value.
func (r Raw) MarshalJSON() ([]byte, error) {
	if r == nil {
		return []byte("null"), nil
	}
	if err := r.Validate(); err != nil {
		return nil, err
	}
	return syntax.ToJSON(r), nil
}

// UnmarshalJSON replaces *r with the value in data, keeping the order of keys.
// After an error *r is unchanged.
//
// A number with a point or an exponent becomes the nearest float64. Integers
// stay exact: one beyond 64 bits is an error, unless a float64 prints as the
// same digits. As in encoding/json, invalid UTF-8 and unpaired surrogates
// become U+FFFD.
func (r *Raw) UnmarshalJSON(data []byte) error {
	b, err := syntax.FromJSON(data)
	if err != nil {
		return err
	}
	*r = b
	return nil
}
