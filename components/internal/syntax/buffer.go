package syntax

// A Buffer collects the output of a msgpack.Encoder, up to [MaxBytes].
type Buffer struct{ Bytes []byte }

// Write appends p, or returns [ErrTooLong].
func (b *Buffer) Write(p []byte) (int, error) {
	if len(p) > MaxBytes-len(b.Bytes) {
		return 0, ErrTooLong
	}
	b.Bytes = append(b.Bytes, p...)
	return len(p), nil
}

// WriteByte appends c, or returns [ErrTooLong].
func (b *Buffer) WriteByte(c byte) error {
	if len(b.Bytes) == MaxBytes {
		return ErrTooLong
	}
	b.Bytes = append(b.Bytes, c)
	return nil
}
