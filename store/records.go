package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

// SetRecord stores v under a key: a player, a setting. Values are as for
// [Tx.SetComponent].
func (tx *Tx) SetRecord(key string, v any) error {
	if err := tx.prepareWrite(); err != nil {
		return tx.fail(err)
	}
	return tx.fail(tx.setRecord(key, v))
}

func (tx *Tx) setRecord(key string, v any) error {
	if err := arg.CheckName(key); err != nil {
		return badKey(key, err)
	}
	k := item.Named(item.Record, key)
	value, err := components.Marshal(v)
	if err != nil {
		return k.Wrap(err)
	}
	old, err := get[item.Raw](tx, k)
	if errors.Is(err, ErrCorrupt) {
		_, err = tx.exists(k) // a damaged index could not record the new value
	}
	if err != nil || bytes.Equal(old, value) {
		return err
	}
	if err := tx.draft.Reserve(int64(draft.ItemBytes + len(key) + len(value) - tx.draft.SizeOf(k))); err != nil {
		return err
	}
	if err := tx.recordRecord(k, value); err != nil {
		return err
	}
	tx.draft.Change(k, old != nil, item.Raw(value), nil)
	return nil
}

func badKey(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("record %.64q: %w", key, err)
}

// Record zeroes *dst and decodes into it the record under a key, if there is
// one. A *[components.Raw] gets the stored bytes.
func (tx *Tx) Record(key string, dst any) (found bool, err error) {
	if err := cmp.Or(badKey(key, arg.Reset(dst)), badKey(key, arg.CheckName(key)), tx.readable(), tx.past.CheckRecord(key)); err != nil {
		return false, tx.fail(err)
	}
	k := item.Named(item.Record, key)
	value, err := get[item.Raw](tx, k)
	if value != nil {
		err = k.Wrap(components.Raw(value).Decode(dst))
	}
	return value != nil, tx.fail(err)
}

// DeleteRecord removes the record under a key, if it is there.
func (tx *Tx) DeleteRecord(key string) error {
	return tx.write(func() error {
		if err := arg.CheckName(key); err != nil {
			return badKey(key, err)
		}
		k := item.Named(item.Record, key)
		return cmp.Or(tx.recordRecord(k, nil), tx.delete(k))
	})
}

// A Record is a key and its value.
type Record struct {
	Key   string
	Value components.Raw
}

// Records lists the records whose keys start with prefix, in order of key.
func (tx *Tx) Records(prefix string) iter.Seq2[Record, error] {
	return list(tx, func(emit func(Record) bool) error {
		for k, err := range tx.items.Keys(item.WithPrefix(item.Record, prefix)) {
			if err != nil {
				return err
			}
			value, err := get[item.Raw](tx, k)
			if err != nil || !emit(Record{k.Name(), bytes.Clone(value)}) {
				return err
			}
		}
		return nil
	})
}
