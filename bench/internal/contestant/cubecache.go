package contestant

import "container/list"

// A cubeCache keeps the most recently used cubes within a budget.
type cubeCache struct {
	free   int64
	byKey  map[key]*cached
	recent list.List // of *cached, newest first
}

type cached struct {
	key     key
	cube    cube
	charged int64
	place   *list.Element // nil until it is kept
}

func newCubeCache(budget int64) *cubeCache {
	return &cubeCache{free: budget, byKey: map[key]*cached{}}
}

// find returns the entry of k, or a new one without a cube. It changes nothing.
func (c *cubeCache) find(k key) *cached {
	if e := c.byKey[k]; e != nil {
		return e
	}
	return &cached{key: k}
}

// keep makes entries the newest, and evicts what then does not fit.
func (c *cubeCache) keep(entries []*cached) {
	for _, e := range entries {
		if e.place == nil {
			e.place, c.byKey[e.key] = c.recent.PushFront(e), e
		} else {
			c.recent.MoveToFront(e.place)
		}
		size := e.cube.bytes()
		c.free, e.charged = c.free+e.charged-size, size
	}
	for c.free < 0 {
		oldest := c.recent.Remove(c.recent.Back()).(*cached)
		c.free += oldest.charged
		delete(c.byKey, oldest.key)
	}
}
