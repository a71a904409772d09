package store_test

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func (m *model) dimensionNames() []string {
	return append([]string{""}, slices.Sorted(maps.Keys(m.dimensions))...)
}

// in returns a dimension of tx, and its model.
func (m *model) in(t failer, tx *store.Tx, name string) (*store.Tx, *model) {
	t.Helper()
	in, err := tx.In(name)
	check(t, err)
	if name == "" {
		return in, m
	}
	d := m.dimensions[name]
	d.records = m.records
	return in, d
}

func (m *model) verifyDimensions(t failer, tx *store.Tx) {
	t.Helper()
	names, err := tx.Dimensions()
	check(t, err)
	equal(t, "dimensions", fmt.Sprintf("%q", names), fmt.Sprintf("%q", m.dimensionNames()))
	for _, name := range names[1:] {
		in, d := m.in(t, tx, name)
		equal(t, "shape of "+name, in.Shape(), d.shape)
		d.verify(t, in)
	}
}

// travel plays in another dimension, or moves an item between two.
func (p *player) travel(tx *store.Tx, m *model) {
	if p.IntN(2) == 0 {
		p.moveItem(tx, m)
		return
	}
	in, d := m.in(p.t, tx, pick(p, m.dimensionNames()[1:]))
	p.play(in, d)
	m.records = d.records // a savepoint may have replaced them
}

// moveItem moves an inventory from a chest in one dimension to a chest in another. It
// does so in a savepoint, which fails if the second chest is out of bounds, or at random.
func (p *player) moveItem(tx *store.Tx, m *model) {
	const name = "inventory"
	names := m.dimensionNames()
	p.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	fromTx, from := m.in(p.t, tx, names[0])
	toTx, to := m.in(p.t, tx, names[1])
	source, target, item := p.pos(), p.pos(), p.value()
	if !from.inside(source) {
		return
	}
	stock := func(d *model, at voxel.Pos) {
		d.write(voxel.Span(at, at), func(voxel.Pos) voxel.Cell { return chest }, false)
		d.components[modelComponent{d.wrap(at), false, name}] = item
	}
	check(p.t, fromTx.Poke(source, chest))
	check(p.t, fromTx.SetComponent(source, name, item))
	stock(from, source)

	outcome := pick(p, []error{nil, nil, errRollback})
	err := pick(p, []*store.Tx{tx, fromTx, toTx}).Savepoint(func() error {
		var taken string
		_, err := fromTx.Component(source, name, &taken)
		check(p.t, err)
		check(p.t, fromTx.DeleteComponent(source, name))
		if err := toTx.Poke(target, chest); err != nil {
			return err
		}
		check(p.t, toTx.SetComponent(target, name, taken))
		return outcome
	})
	if !to.inside(target) {
		outcome = store.ErrOutOfBounds
	}
	if wantErr(p.t, err, outcome); outcome == nil {
		delete(from.components, modelComponent{from.wrap(source), false, name})
		stock(to, target)
	}
	wantComponent(p.t, fromTx, source, name, from.components[modelComponent{from.wrap(source), false, name}])
	wantComponent(p.t, toTx, target, name, to.components[modelComponent{to.wrap(target), false, name}])
}

// changeDimensions creates, renames or drops a dimension, and returns the model after that.
func (p *player) changeDimensions(w *store.World, m *model) *model {
	names := []string{"nether", "end", "arena"}
	next, name, other := m.clone(), pick(p, names), pick(p, names)
	switch d := next.dimensions[name]; {
	case d == nil:
		shape := pick(p, modelShapes)
		handle, err := w.Dimension(name, &store.DimensionOptions{Shape: shape})
		check(p.t, err)
		check(p.t, handle.Close())
		next.dimensions[name] = newModel(shape)
	case next.dimensions[other] == nil:
		check(p.t, w.RenameDimension(name, other))
		next.dimensions[other] = d
		delete(next.dimensions, name)
	default:
		check(p.t, w.DropDimension(name))
		delete(next.dimensions, name)
	}
	return next
}

func (m *machine) changeDimensions(*rapid.T) { m.reached(m.player.changeDimensions(m.world, m.head())) }
