package store_test

import (
	"pgregory.net/rapid"

	"github.com/voxeldb/voxeldb/internal/test/model"
	"github.com/voxeldb/voxeldb/store"
)

// A template is a world that the machine's has been forked from, directly or not.
type template struct {
	world *store.World
	head  *model.World
}

func drawCacheBytes(t *rapid.T) int64 {
	return rapid.SampledFrom([]int64{1, 100 << 10, 0}).Draw(t, "cache")
}

// fork goes on with a fork of the world.
func (m *machine) fork(t *rapid.T) {
	const deepest = 3
	if len(m.templates) == deepest || !m.occasionally() {
		return
	}
	m.releaseViews()
	fork, err := m.world.Fork(&store.Options{CacheBytes: drawCacheBytes(t)})
	check(t, err)
	m.templates = append(m.templates, &template{m.world, m.head()})
	m.world, m.deferred = fork, false
}

// changeTemplate does to a template what its forks must not notice.
func (m *machine) changeTemplate(t *rapid.T) {
	if len(m.templates) == 0 {
		return
	}
	from := model.Pick(m.player, m.templates)
	if m.player.IntN(5) == 0 {
		from.head = m.player.ChangeDimensions(from.world, from.head)
	} else {
		from.head = from.head.Clone()
		update(t, from.world, func(tx *store.Tx) { m.player.Play(tx, from.head) })
	}
	if m.player.IntN(2) == 0 {
		check(t, from.world.Checkpoint())
	}
}

// closeTemplates checks that their forks have left them alone, and closes them.
func (m *machine) closeTemplates(t *rapid.T) {
	for _, from := range m.templates {
		view(t, from.world, func(tx *store.Tx) { from.head.Verify(t, tx) })
	}
	for _, from := range m.templates {
		check(t, from.world.Close())
	}
	m.templates = nil
}
