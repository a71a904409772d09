package anvil

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/voxeldb/voxeldb/internal/files/stage"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
)

func (x *exporter) writeRegions(d *exportDimension) error {
	encode := func(s *stack) (*stack, error) { return s, x.encode(d, s) }
	for _, at := range slices.SortedFunc(maps.Keys(d.regions), comparePoints) {
		terrain := &regionWriter{out: x.out, folder: d.folder + "region/", at: at}
		entities := &regionWriter{out: x.out, folder: d.folder + "entities/", at: at}
		err := pipeline.Map(x.ctx, x.stacks(d, at), encode, func(s *stack) error {
			d.tally.merge(&s.tally)
			x.left.merge(s.left)
			x.refusals.merge(&s.refusals)
			x.doomed.Store(!x.refusals.isEmpty())
			x.advance(s.stored)
			for _, c := range s.columns {
				if err := errors.Join(terrain.add(c.at, c.terrain), entities.add(c.at, c.entities)); err != nil {
					return err
				}
			}
			return nil
		})
		if closeErr := errors.Join(terrain.close(), entities.close()); err == nil {
			err = closeErr
		}
		if err != nil {
			return err
		}
		d.tally.counts[externalFiles] += terrain.external + entities.external
	}
	return nil
}

// A regionWriter writes one region file. It creates the file for the first column.
type regionWriter struct {
	out    *stage.Folder
	folder string // ends with a slash
	at     point

	file     *stage.FolderFile
	header   [firstSector * sectorBytes]byte
	sectors  int   // used after the header
	external int64 // how many columns are in files of their own
}

// add writes a column's zlib data, unless that is nil.
func (w *regionWriter) add(p point, data []byte) (err error) {
	if data == nil {
		return nil
	}
	if w.file == nil {
		if w.file, err = w.out.Create(fmt.Sprintf("%sr.%d.%d.mca", w.folder, w.at.x, w.at.z)); err != nil {
			return err
		}
	}
	method := zlibbed
	if prefixBytes+len(data) > math.MaxUint8*sectorBytes {
		if err := w.out.WriteFile(fmt.Sprintf("%sc.%d.%d.mcc", w.folder, p.x, p.z), data); err != nil {
			return err
		}
		method, data = method|external, nil
		w.external++
	}
	start, count := firstSector+w.sectors, (prefixBytes+len(data)+sectorBytes-1)/sectorBytes
	padded := make([]byte, count*sectorBytes)
	binary.BigEndian.PutUint32(padded, uint32(len(data)+1))
	padded[prefixBytes-1] = byte(method)
	copy(padded[prefixBytes:], data)

	entry := locationSize * (p.x&(regionSide-1) + regionSide*(p.z&(regionSide-1)))
	binary.BigEndian.PutUint32(w.header[entry:], uint32(start<<8|count))
	binary.BigEndian.PutUint32(w.header[sectorBytes+entry:], uint32(time.Now().Unix()))
	w.sectors += count
	_, err = w.file.WriteAt(padded, int64(start)*sectorBytes)
	return err
}

func (w *regionWriter) close() error {
	if w.file == nil {
		return nil
	}
	_, err := w.file.WriteAt(w.header[:], 0)
	return errors.Join(err, w.file.Close())
}
