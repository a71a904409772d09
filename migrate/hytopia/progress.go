package hytopia

import (
	"sync"

	"github.com/voxeldb/voxeldb/store"
)

// A meter joins the stages of an import into one measure, in which each byte of
// the source counts three times: when it is read, stored and published. It is
// safe for concurrent use.
type meter struct {
	report store.Progress // may be nil
	size   int64

	mu                      sync.Mutex
	read, stored, published int64
}

func (m *meter) onRead(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.read = min(m.read+int64(n), m.size)
	m.show()
}

// storing returns the Progress of storing what has been read so far.
func (m *meter) storing() store.Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	from, to := m.stored, m.read
	return func(done, total int64) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.stored = from + share(to-from, done, total)
		m.show()
	}
}

func (m *meter) publishing(done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.read, m.stored, m.published = m.size, m.size, share(m.size, done, total)
	m.show()
}

func (m *meter) show() {
	if m.report != nil {
		m.report(m.read+m.stored+m.published, 3*m.size)
	}
}

func share(whole, done, total int64) int64 {
	return int64(float64(whole) * (float64(done) / float64(max(total, 1))))
}
