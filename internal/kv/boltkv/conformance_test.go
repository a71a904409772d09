package boltkv

import (
	"testing"

	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/kvtest"
)

func TestConformance(t *testing.T) {
	kvtest.Run(t, func(t *testing.T) kvtest.Subject {
		s, path := create(t, noSync)
		return kvtest.Subject{
			Store:          s,
			Reopen:         func() kv.Store { return open(t, path, noSync) },
			ReopenReadOnly: func() kv.Store { return open(t, path, Options{ReadOnly: true}) },
		}
	})
}
