package past

import (
	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/format/item"
	"github.com/voxeldb/voxeldb/internal/format/tail"
)

// Decode is [item.Decode], but also checks all that is inside an item of the history.
func Decode(k item.Key, payload []byte) (item.Value, error) {
	v, err := item.Decode(k.Kind(), payload)
	if err == nil {
		err = CheckValue(k, v)
	}
	return v, err
}

// CheckValue is [Check] for an item of any kind. Only those of the history can fail it.
func CheckValue(k item.Key, v item.Value) error {
	switch v := v.(type) {
	case item.Bytes:
		return Check(k, v)
	case *tail.List:
		return checkTail(v)
	}
	return nil
}

func checkTail(l *tail.List) error {
	none, last := func(item.Key) (item.Key, bool) { return item.Key{}, false }, l.After
	for _, c := range l.Since(0) {
		if c.Number <= last {
			return errs.Corrupt("commit %d is out of order", c.Number)
		}
		if err := (BySubject{}).Add(c, none); err != nil {
			return err
		}
		last = c.Number
	}
	return nil
}
