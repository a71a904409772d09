package migrate

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"testing"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv"
	"github.com/voxeldb/voxeldb/internal/kv/boltkv"
	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func TestEveryFormatVersionHasAnUpgradeToIt(t *testing.T) {
	st.Equal(t, "upgrades", len(upgrades), schema.FormatVersion-1)
}

// stamp returns an upgrade that writes a version, and adds it to the file's trail.
func stamp(version uint32, failure error) upgrade {
	return func(_ context.Context, from, to kv.Store) (string, error) {
		var b kv.Batch
		disk.PutMeta(&b, "voxeldb", 0, binary.BigEndian.AppendUint32(nil, version))
		b.Put("test", []byte("trail"), fmt.Append(trail(from), version))
		return "the content", errors.Join(to.Apply(b), failure)
	}
}

func trail(s kv.Store) (text []byte) {
	_ = s.View(func(r kv.Reader) error {
		value, err := r.Get("test", []byte("trail"))
		text = append(text, value...)
		return err
	})
	return text
}

func TestUpgradesRunInOrderFromTheFilesVersionOrLeaveItAlone(t *testing.T) {
	path, broken := st.Make(t, nil, st.FillRough(st.Box(0, 0, 0, 1, 1, 1))), errors.New("broken")
	run := func(o *Options, found string, steps ...upgrade) (*Result, error) {
		return newJob(path, o).upgrade(t.Context(), steps, func(string) (string, error) { return found, nil })
	}
	before := string(st.ReadFile(t, path))
	st.WantErr(t, st.Err(run(nil, "the content", stamp(2, nil), stamp(3, broken))), broken)
	st.WantErr(t, st.Err(run(nil, "the content", stamp(7, nil))), ErrMismatch)
	st.WantErr(t, st.Err(run(nil, "a blank world", stamp(2, nil))), ErrMismatch)
	st.Check(t, st.Err(run(&Options{DryRun: true}, "the content", stamp(2, nil))))
	current, err := Upgrade(t.Context(), path, nil)
	st.Check(t, err)
	st.Equal(t, "a current world is rewritten", current.Rewritten, false)
	st.Equal(t, "file is untouched", string(st.ReadFile(t, path)) == before && len(st.Beside(t, path)) == 1, true)

	first, err := run(nil, "the content", stamp(2, nil))
	st.Check(t, err)
	st.Equal(t, "the original is kept", string(st.ReadFile(t, first.Original)) == before, true)
	st.Check(t, st.Err(run(nil, "the content", stamp(2, broken), stamp(3, nil), stamp(4, nil), stamp(5, nil))))
	st.WantErr(t, st.Err(Upgrade(t.Context(), path, nil)), store.ErrNewerFormat)
	s, err := boltkv.Open(path, boltkv.Options{ReadOnly: true})
	st.Check(t, err)
	st.Equal(t, "trail", string(trail(s)), "2345")
	st.Check(t, s.Close())
}

// Each fault changes the new world after its summary was taken.
func TestARewriteThatLosesOrAltersAnythingFailsItsCheck(t *testing.T) {
	path := st.Make(t, nil, func(tx *store.Tx) error {
		return errors.Join(tx.Poke(voxel.Pos{}, voxel.Block(1)), tx.SetComponent(voxel.At(5, 0, 0), "a", 1), tx.SetRecord("a", 1))
	})
	w := st.Open(t, path, nil)
	want, err := summarize(t.Context(), w, 0, func(_, _ int64) {})
	st.Check(t, err)
	for i, fault := range []func(*store.Tx) error{
		nil,
		func(tx *store.Tx) error { return tx.DeleteChunk(chunk.Pos{}) },
		func(tx *store.Tx) error { return tx.Poke(voxel.Pos{}, voxel.Block(1).WithSunlight(1)) },
		func(tx *store.Tx) error { return tx.WriteBox(st.Box(0, 0, 0, 2, 1, 1), []voxel.Cell{0, 1}) },
		func(tx *store.Tx) error { return tx.SetComponent(voxel.At(5, 0, 0), "a", 2) },
		func(tx *store.Tx) error { return tx.SetRecord("a", 2) },
		func(tx *store.Tx) error { return tx.SetBlockType(schema.BlockType{ID: 1, Name: "a"}) },
	} {
		copied := st.Path(t, "copy.db")
		st.Check(t, st.Err(w.CopyTo(t.Context(), copied, nil)))
		result, verdict := st.Open(t, copied, nil), error(nil)
		if i > 0 {
			st.Check(t, result.Update(fault))
			verdict = ErrMismatch
		}
		st.WantErr(t, want.check(t.Context(), result, func(_, _ int64) {}), verdict)
	}
}
