package contestant

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/bench/internal/parallel"
)

// RegionFiles keeps a file of LZ4 chunks for each 8×8×8, as Chunk Stories does.
// Like the game it overwrites them in place, so a batch is durable but not atomic.
var RegionFiles = Kind{
	Name:    "Chunk Stories",
	Open:    (&design{shift: chunkShift, key: slotKey, pack: packLZ4, decode: decodeLZ4, open: openRegionFiles}).openPeer,
	Compact: func(string) error { return nil },
}

const (
	slotBits     = 9
	regionSlots  = 1 << slotBits
	regionMagic  = "SRTSKNHC\x00\x00\x00\x2e"
	lengthsStart = len(regionMagic) + 8 // after the time of saving
	recordsStart = lengthsStart + 4*regionSlots
	regionName   = "%d.%d.%d.csf"
)

// slotKey is the key of a chunk's region, and then its slot.
func slotKey(x, y, z int) key {
	return keyOf(x>>3, y>>3, z>>3)<<slotBits | key(x&7<<6|y&7<<3|z&7)
}

func slotOf(k key) int { return int(k & (regionSlots - 1)) }

// A regionEngine keeps every file open, with its table in memory.
type regionEngine struct {
	dir     string
	regions map[key]*regionFile // by the key of slot 0
}

type regionFile struct {
	file *os.File
	// The record in slot i lies from offsets[i] to offsets[i+1].
	offsets [regionSlots + 1]int64
}

func regionOf(k key) key { return k &^ (regionSlots - 1) }

func openRegionFiles(dir string, _ Options) (engine, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	e := &regionEngine{dir: dir, regions: map[key]*regionFile{}}
	for _, f := range files {
		var x, y, z int
		if _, err = fmt.Sscanf(f.Name(), regionName, &x, &y, &z); err == nil {
			err = e.openRegion(keyOf(x, y, z)<<slotBits, 0)
		}
		if err != nil {
			return nil, errors.Join(err, e.close())
		}
	}
	return e, nil
}

func (e *regionEngine) openRegion(k key, flags int) error {
	x, y, z := (k >> slotBits).position()
	f, err := os.OpenFile(filepath.Join(e.dir, fmt.Sprintf(regionName, x, y, z)), os.O_RDWR|flags, 0o644)
	if err != nil {
		return err
	}
	r := &regionFile{file: f}
	e.regions[k] = r
	header := make([]byte, recordsStart)
	if flags&os.O_CREATE == 0 {
		_, err = f.ReadAt(header, 0)
	}
	r.offsets[0] = int64(recordsStart)
	for i := range regionSlots {
		r.offsets[i+1] = r.offsets[i] + int64(binary.BigEndian.Uint32(header[lengthsStart+4*i:]))
	}
	return err
}

func (e *regionEngine) get(k key) ([]byte, error) {
	r := e.regions[regionOf(k)]
	if r == nil {
		return nil, ErrAbsent
	}
	return r.read(nil, slotOf(k), slotOf(k)+1)
}

// read appends the records of the slots from start up to end.
func (r *regionFile) read(dst []byte, start, end int) ([]byte, error) {
	n := int(r.offsets[end] - r.offsets[start])
	dst = slices.Grow(dst, n)[:len(dst)+n]
	_, err := r.file.ReadAt(dst[len(dst)-n:], r.offsets[start])
	return dst, err
}

func (e *regionEngine) scan(first, last key, visit func(key, []byte) error) (err error) {
	var record []byte
	for region, r := range e.regions {
		for k := max(first, region); k <= min(last, region+regionSlots-1); k++ {
			if record, err = r.read(record[:0], slotOf(k), slotOf(k)+1); err == nil && len(record) > 0 {
				err = visit(k, record)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *regionEngine) put(rows []row) error {
	var groups [][]row
	known := len(e.regions)
	for len(rows) > 0 {
		region, n := regionOf(rows[0].key), 1
		for n < len(rows) && regionOf(rows[n].key) == region {
			n++
		}
		if e.regions[region] == nil {
			if err := e.openRegion(region, os.O_CREATE); err != nil {
				return err
			}
		}
		groups, rows = append(groups, rows[:n]), rows[n:]
	}
	const overlappingSyncs = 16
	err := parallel.On(overlappingSyncs, len(groups), func(i int) error {
		return e.regions[regionOf(groups[i][0].key)].rewrite(groups[i])
	})
	if err == nil && len(e.regions) > known {
		err = Flush(e.dir)
	}
	return err
}

var regionTails = sync.Pool{New: func() any { return new([]byte) }}

// rewrite writes the table and, as records lie back to back, all from the first that changes.
func (r *regionFile) rewrite(rows []row) (err error) {
	buf := regionTails.Get().(*[]byte)
	defer regionTails.Put(buf)
	var lengths [regionSlots]int64
	for i := range lengths {
		lengths[i] = r.offsets[i+1] - r.offsets[i]
	}
	tail := (*buf)[:0]
	for i, changed := range rows {
		slot, next := slotOf(changed.key), regionSlots
		if i+1 < len(rows) {
			next = slotOf(rows[i+1].key)
		}
		lengths[slot] = int64(len(changed.blob))
		if tail, err = r.read(append(tail, changed.blob...), slot+1, next); err != nil {
			return err
		}
	}
	*buf = tail

	header, oldSize := make([]byte, recordsStart), r.offsets[regionSlots]
	copy(header, regionMagic)
	for i, n := range lengths {
		binary.BigEndian.PutUint32(header[lengthsStart+4*i:], uint32(n))
		r.offsets[i+1] = r.offsets[i] + n
	}
	if _, err := r.file.WriteAt(header, 0); err != nil {
		return err
	}
	if _, err := r.file.WriteAt(tail, r.offsets[slotOf(rows[0].key)]); err != nil {
		return err
	}
	if size := r.offsets[regionSlots]; size < oldSize {
		if err := r.file.Truncate(size); err != nil {
			return err
		}
	}
	return syncData(r.file)
}

func (*regionEngine) settle() error { return nil }

func (e *regionEngine) close() (err error) {
	for _, r := range e.regions {
		err = errors.Join(err, r.file.Close())
	}
	return err
}
