package store_test

import (
	"context"
	"crypto/rand"

	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
)

func (m *machine) createIn(t *rapid.T, cluster *postgres.Cluster) {
	m.cluster, m.name = cluster, rand.Text()
	w, err := cluster.Open(context.Background(), m.name, &store.Options{Shape: rapid.SampledFrom(model.Shapes).Draw(t, "shape")})
	check(t, err)
	m.start(t, w)
	m.openIn(t, m.name)
}

func (m *machine) openIn(t *rapid.T, name string) {
	m.releaseViews()
	check(t, m.world.Close())
	o := drawOptions(t)
	w, err := m.cluster.Open(context.Background(), name, &o)
	check(t, err)
	m.name = name
	m.opened(w, o)
}

// crashInCluster checks what a reader sees beside the writer, which is what a successor would.
// It may then go on with a clone of that.
func (m *machine) crashInCluster(t *rapid.T) {
	w, err := m.cluster.Open(context.Background(), m.name, &store.Options{ReadOnly: true})
	check(t, err)
	if m.verifyAndClose(t, w, m.durable); m.occasionally() {
		clone := rand.Text()
		check(t, m.cluster.Clone(context.Background(), m.name, clone))
		m.openIn(t, clone)
	}
}
