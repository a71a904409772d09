package store

import (
	"cmp"
	"time"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/engine/draft"
	"github.com/voxeldb/voxeldb/internal/engine/history"
	"github.com/voxeldb/voxeldb/internal/format/item"
)

func init() {
	bridge.HistoryOf = func(t bridge.Tx) (*history.Reader, item.DimensionEntry, error) {
		tx := t.(*Tx)
		r, err := tx.history()
		return r, item.DimensionEntry{Number: tx.dimension, Shape: tx.shape, Created: tx.created}, tx.fail(err)
	}
	bridge.Drafted = func(t bridge.Tx) (*draft.Draft, error) {
		tx := t.(*Tx)
		if err := tx.prepareWrite(); err != nil {
			return nil, tx.fail(err)
		}
		return tx.draft, nil
	}
	bridge.ChangeHistory = func(t bridge.Tx, change func(*history.Keeper, *draft.Draft, uint64) error) error {
		tx := t.(*Tx)
		return tx.write(func() error {
			defer tx.forgetReads()
			return change(tx.db.history, tx.draft, tx.pin.Commit()+1)
		})
	}
	bridge.CheckCursor = func(t bridge.Tx, epoch, commit uint64) error {
		tx := t.(*Tx)
		return tx.fail(tx.db.checkPast(Cursor{epoch, commit}, tx.pin.Commit()))
	}
	bridge.Fail = func(t bridge.Tx, err error) error { return t.(*Tx).fail(cmp.Or(t.(*Tx).readable(), err)) }

	bridge.KeeperOf = func(w bridge.World) (*history.Keeper, error) {
		world := w.(*World)
		err := world.err()
		if err == nil && world.readOnly {
			err = ErrReadOnly
		}
		return world.history, named(world.path, err)
	}
	bridge.ViewAt = func(w bridge.World, epoch, commit uint64, fn func(bridge.Tx) error) error {
		return w.(*World).viewAt(Cursor{epoch, commit}, func(tx *Tx) error { return fn(tx) })
	}
	bridge.ForkAt = func(w bridge.World, epoch, commit uint64, open func(*history.Reader) (*history.Past, error)) (bridge.World, error) {
		return w.(*World).forkAt(Cursor{epoch, commit}, open)
	}
	bridge.SetClock = func(o bridge.Options, now func() time.Time) { o.(*Options).now = now }
}
