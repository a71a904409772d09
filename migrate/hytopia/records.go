package hytopia

import (
	"fmt"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/store"
)

// readRecord stores the next value under prefix+key. Error messages call it part.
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
	if err := m.writing.Wait(); err != nil {
		return err
	}
	return m.job.Out.Add(driver.RecordBytes(r.Key, r.Value), func(tx *store.Tx) error {
		switch repeated, err := tx.Record(r.Key, new(components.Raw)); {
		case err != nil:
			return err
		case repeated:
			m.stats.repeatedRecords.Add(textio.Quote(r.Key))
		default:
			m.job.Report.Records++
		}
		return tx.SetRecord(r.Key, r.Value)
	})
}
