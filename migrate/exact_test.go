package migrate_test

import (
	"reflect"
	"testing"

	"github.com/voxeldb/voxeldb/components"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestExactTypesCountInADigestAndSurviveAMigrationThatIgnoresThem(t *testing.T) {
	path := village(t)
	want := map[string]any{"Count": int8(1), "Pos": []int32{1, 2}, "Yaw": float32(0.1)}
	w := st.Open(t, path, nil)
	digests := map[string]bool{}
	for _, count := range []any{int64(1), int16(1), int8(1)} {
		want["Count"] = count
		st.Check(t, w.Update(func(tx *store.Tx) error {
			st.Check(t, tx.SetComponent(voxel.Pos{}, "nbt", components.Exact{Value: want}))
			digest, err := tx.Digest(t.Context(), nil)
			digests[digest] = true
			return err
		}))
	}
	st.Check(t, w.Close())
	st.Equal(t, "different digests", len(digests), 3)

	rewrite(t, path, migrate.RewriteComponents("nbt", func(c migrate.Component) (any, error) {
		var plain map[string]any
		err := c.Value.Decode(&plain)
		plain["id"] = "Chest"
		return plain, err
	}))
	want["id"] = "Chest"
	st.Read(t, path, func(tx *store.Tx) {
		var got components.Exact
		if _, err := tx.Component(voxel.Pos{}, "nbt", &got); err != nil || !reflect.DeepEqual(got.Value, want) {
			t.Errorf("got %#v and %v, want %#v", got.Value, err, want)
		}
	})
}
