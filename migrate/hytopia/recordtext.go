package hytopia

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// endSection writes a key that has no content as the imported map had it: null,
// empty or not at all.
func (e *exporter) endSection() error {
	key := e.doc.key
	var other components.Raw
	found, err := e.tx.Record(otherPrefix+key, &other)
	if found && !e.doc.started {
		e.report.Records++
		return cmp.Or(err, e.doc.member(key, []byte("null")))
	}
	return cmp.Or(err, e.doc.end(slices.Contains(e.outline.Keys, key)))
}

func (e *exporter) writeEntities() error {
	e.doc.begin(keyEntities, "{}")
	for r, err := range e.tx.Records(entityPrefix) {
		if err := cmp.Or(err, e.ctx.Err()); err != nil {
			return err
		}
		key := strings.TrimPrefix(r.Key, entityPrefix)
		if box := e.opts.Box; box != nil && !entityIn(key, *box) {
			e.counts.entities++
			continue
		}
		text, err := e.recordText(r)
		if err != nil {
			return err
		}
		if err := e.doc.add(slices.Concat(quote(key), []byte(":"), text)); err != nil {
			return err
		}
	}
	return e.endSection()
}

// entityIn reports whether a key is a position in a cell of b.
func entityIn(key string, b voxel.Box) bool {
	parts := strings.SplitN(key, ",", 4)
	if len(parts) != 3 {
		return false
	}
	var xyz [3]int
	for i, part := range parts {
		f, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || !(math.Abs(f) <= math.MaxInt32) {
			return false
		}
		xyz[i] = int(math.Floor(f))
	}
	return voxel.At(xyz[0], xyz[1], xyz[2]).In(b)
}

// writeOtherKeys also counts the records that have no place in a map.
func (e *exporter) writeOtherKeys() error {
	for r, err := range e.tx.Records("") {
		if err := cmp.Or(err, e.ctx.Err()); err != nil {
			return err
		}
		switch key, isOther := strings.CutPrefix(r.Key, otherPrefix); {
		case r.Key == outlineRecord:
			e.report.Records++
		case strings.HasPrefix(r.Key, entityPrefix), isOther && (key == keyTypes || key == keyBlocks || key == keyEntities):
		case isOther:
			text, err := e.recordText(r)
			if err != nil {
				return err
			}
			if err := e.doc.member(key, text); err != nil {
				return err
			}
		default:
			e.counts.records++
		}
	}
	return nil
}

func (e *exporter) recordText(r store.Record) ([]byte, error) {
	text, err := r.Value.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("%s: record %q: %w", e.world, r.Key, err)
	}
	e.report.Records++
	return text, nil
}
