package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

var chest = voxel.Block(3)

// DimensionNames returns what [store.Tx.Dimensions] must.
func (m *World) DimensionNames() []string {
	return append([]string{""}, slices.Sorted(maps.Keys(m.Dimensions))...)
}

// in returns a dimension of tx, and its model.
func (m *World) in(t storetest.T, tx *store.Tx, name string) (*store.Tx, *World) {
	t.Helper()
	in, err := tx.In(name)
	storetest.Check(t, err)
	return in, m.In(name)
}

// In returns the dimension that has a name, or nil. It shares the records of m.
func (m *World) In(name string) *World {
	if name == "" {
		return m
	}
	d := m.Dimensions[name]
	if d != nil {
		d.records = m.records
	}
	return d
}

// WithID returns the dimension that has an [World.ID], and its name, or else nil.
func (m *World) WithID(id uint64) (*World, string) {
	for _, name := range m.DimensionNames() {
		if d := m.In(name); d.ID == id {
			return d, name
		}
	}
	return nil, ""
}

func (m *World) verifyDimensions(t storetest.T, tx *store.Tx) {
	t.Helper()
	names, err := tx.Dimensions()
	storetest.Check(t, err)
	storetest.Equal(t, "dimensions", fmt.Sprintf("%q", names), fmt.Sprintf("%q", m.DimensionNames()))
	for _, name := range names[1:] {
		in, d := m.in(t, tx, name)
		storetest.Equal(t, "shape of "+name, in.Shape(), d.Shape)
		d.Verify(t, in)
	}
}

// travel plays in another dimension, or moves an item between two.
func (p *Player) travel(tx *store.Tx, m *World) {
	if p.IntN(2) == 0 {
		p.moveItem(tx, m)
		return
	}
	in, d := m.in(p.t, tx, Pick(p, m.DimensionNames()[1:]))
	p.Play(in, d)
	m.records = d.records // a savepoint may have replaced them
}

// moveItem moves an inventory from a chest in one dimension to a chest in another. It
// does so in a savepoint, which fails if the second chest is out of bounds, or at random.
func (p *Player) moveItem(tx *store.Tx, m *World) {
	const name = "inventory"
	names := m.DimensionNames()
	p.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	fromTx, from := m.in(p.t, tx, names[0])
	toTx, to := m.in(p.t, tx, names[1])
	source, target, item := p.Pos(), p.Pos(), p.value()
	if !from.Inside(source) {
		return
	}
	stock := func(d *World, at voxel.Pos) {
		d.Poke(at, chest, false)
		d.SetComponent(at, name, item)
	}
	storetest.Check(p.t, fromTx.Poke(source, chest))
	storetest.Check(p.t, fromTx.SetComponent(source, name, item))
	stock(from, source)

	outcome := Pick(p, []error{nil, nil, errRollback})
	err := Pick(p, []*store.Tx{tx, fromTx, toTx}).Savepoint(func() error {
		var taken string
		_, err := fromTx.Component(source, name, &taken)
		storetest.Check(p.t, err)
		storetest.Check(p.t, fromTx.DeleteComponent(source, name))
		if err := toTx.Poke(target, chest); err != nil {
			return err
		}
		storetest.Check(p.t, toTx.SetComponent(target, name, taken))
		return outcome
	})
	if !to.Inside(target) {
		outcome = store.ErrOutOfBounds
	}
	if storetest.WantErr(p.t, err, outcome); outcome == nil {
		delete(from.components, componentKey{from.wrap(source), false, name})
		stock(to, target)
	}
	storetest.WantText(p.t, fromTx, source, name, from.components[componentKey{from.wrap(source), false, name}])
	storetest.WantText(p.t, toTx, target, name, to.components[componentKey{to.wrap(target), false, name}])
}

// ChangeDimensions creates, renames or drops a dimension, and returns the model after that.
func (p *Player) ChangeDimensions(w *store.World, m *World) *World {
	names := []string{"nether", "end", "arena"}
	next, name, other := m.Clone(), Pick(p, names), Pick(p, names)
	switch d := next.Dimensions[name]; {
	case d == nil:
		shape := Pick(p, Shapes)
		handle, err := w.Dimension(name, &store.DimensionOptions{Shape: shape})
		storetest.Check(p.t, err)
		storetest.Check(p.t, handle.Close())
		next.Dimensions[name] = New(shape)
		next.Dimensions[name].ID = p.Uint64()
	case next.Dimensions[other] == nil:
		storetest.Check(p.t, w.RenameDimension(name, other))
		next.Dimensions[other] = d
		delete(next.Dimensions, name)
	default:
		storetest.Check(p.t, w.DropDimension(name))
		delete(next.Dimensions, name)
	}
	return next
}
