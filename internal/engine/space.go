package engine

import "github.com/voxeldb/voxeldb/internal/kv"

// Space describes the world's file. It is zero if the store cannot say.
func (e *Engine) Space() kv.Space {
	if store, ok := e.store.(kv.Measurer); ok {
		if space, err := store.Space(); err == nil {
			return space
		}
	}
	return kv.Space{}
}
