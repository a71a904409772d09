package pack

import (
	"encoding/binary"
	"math"
	"time"
)

const (
	timeExt    = 0xff // the timestamp extension, type -1
	secondBits = 34   // in the 8-byte form, below the nanoseconds
)

// AppendTime appends t as the shortest timestamp.
func AppendTime(dst []byte, t time.Time) []byte {
	sec, nsec := uint64(t.Unix()), uint64(t.Nanosecond())
	data := make([]byte, 0, 12)
	switch {
	case sec <= math.MaxUint32 && nsec == 0:
		data = binary.BigEndian.AppendUint32(data, uint32(sec))
	case sec < 1<<secondBits:
		data = binary.BigEndian.AppendUint64(data, nsec<<secondBits|sec)
	default:
		data = binary.BigEndian.AppendUint32(data, uint32(nsec))
		data = binary.BigEndian.AppendUint64(data, sec)
	}
	return appendExt(dst, timeExt, data)
}

// Time returns the instant in UTC, if t is a well-formed timestamp.
func (t Token) Time() (time.Time, bool) {
	if t.Kind != Ext || t.Bits != timeExt {
		return time.Time{}, false
	}
	var sec, nsec uint64
	switch len(t.Data) {
	case 4:
		sec = uint64(binary.BigEndian.Uint32(t.Data))
	case 8:
		both := binary.BigEndian.Uint64(t.Data)
		sec, nsec = both&(1<<secondBits-1), both>>secondBits
	case 12:
		sec, nsec = binary.BigEndian.Uint64(t.Data[4:]), uint64(binary.BigEndian.Uint32(t.Data))
	default:
		return time.Time{}, false
	}
	return time.Unix(int64(sec), int64(nsec)).UTC(), nsec < 1e9
}
