package anvil

import (
	"errors"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
)

func (x *exporter) writeRegions(d *exportDimension) error {
	encode := func(s *stack) (*stack, error) { return s, x.encode(d, s) }
	for _, at := range slices.SortedFunc(maps.Keys(d.regions), mca.Pos.Compare) {
		terrain := mca.NewWriter(x.out, d.folder+"region/", at)
		entities := mca.NewWriter(x.out, d.folder+"entities/", at)
		err := pipeline.Map(x.ctx, x.stacks(d, at), encode, func(s *stack) error {
			d.tally.merge(&s.tally)
			x.left.merge(s.left)
			x.refusals.merge(&s.refusals)
			x.refused.Store(!x.refusals.isEmpty())
			x.advance(s.stored)
			for _, c := range s.columns {
				if err := errors.Join(terrain.Add(c.at, c.terrain), entities.Add(c.at, c.entities)); err != nil {
					return err
				}
			}
			return nil
		})
		if closeErr := errors.Join(terrain.Close(), entities.Close()); err == nil {
			err = closeErr
		}
		if err != nil {
			return err
		}
		d.tally.counts[externalFiles] += terrain.External() + entities.External()
	}
	return nil
}
