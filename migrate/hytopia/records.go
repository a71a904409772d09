package hytopia

import (
	"fmt"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/store"
)

// recordBatchBytes is the memory for records that await storing.
const recordBatchBytes = 2 << 20

// A recordBatch is records in the map's order, so that the last of a key wins.
type recordBatch struct {
	records []store.Record
	bytes   int
}

// readRecord keeps the next value under prefix+key. Messages call it a part.
func (m *importer) readRecord(part, prefix, key string, at position) error {
	v, err := m.scanner.value()
	if err != nil {
		return err
	}
	r := store.Record{Key: prefix + key}
	if len(r.Key) > components.MaxNameBytes {
		err = fmt.Errorf("%w: the key has %d bytes, and the limit is %d", store.ErrTooLarge, len(key), components.MaxNameBytes-len(prefix))
	} else {
		r.Value, err = v.pack()
	}
	if err != nil {
		return m.damaged(part+" "+textio.Quote(key), at, err)
	}
	b := &m.records
	b.records, b.bytes = append(b.records, r), b.bytes+entryBytes+len(r.Key)+len(r.Value)
	if b.bytes >= recordBatchBytes {
		return m.storeRecords()
	}
	return nil
}

// storeRecords writes the batch of records to the world, and empties it.
func (m *importer) storeRecords() error {
	records := m.records.records
	m.records = recordBatch{}
	return m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
		for _, r := range records {
			repeated, err := tx.Record(r.Key, new(components.Raw))
			if err != nil {
				return err
			}
			if repeated {
				m.census.repeatedRecords.add(textio.Quote(r.Key))
			} else {
				m.census.records++
			}
			if err := tx.SetRecord(r.Key, r.Value); err != nil {
				return err
			}
		}
		return nil
	})
}
