package inspect

import "encoding/json"

// Exact is a name that survives JSON even if it is not UTF-8, as it is encoded as bytes.
type Exact string

// MarshalJSON implements [json.Marshaler].
func (e Exact) MarshalJSON() ([]byte, error) { return json.Marshal([]byte(e)) }

// UnmarshalJSON implements [json.Unmarshaler].
func (e *Exact) UnmarshalJSON(data []byte) error {
	var name []byte
	err := json.Unmarshal(data, &name)
	*e = Exact(name)
	return err
}
