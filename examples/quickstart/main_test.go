package main

import (
	"bytes"
	"errors"
	"image/png"
	"os"
	"testing"

	"github.com/voxeldb/voxeldb/store"
)

func TestRunsTwiceWithTheSameResult(t *testing.T) {
	t.Chdir(t.TempDir())
	var maps [2][]byte
	for i := range maps {
		err := run()
		if err != nil {
			t.Fatal(err)
		}
		if maps[i], err = os.ReadFile(mapPath); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(maps[0], maps[1]) {
		t.Error("the two maps differ")
	}
	if size, err := png.DecodeConfig(bytes.NewReader(maps[1])); err != nil || size.Width != 960 || size.Height != 960 {
		t.Errorf("the map is %d×%d: %v", size.Width, size.Height, err)
	}

	backup, err := store.Open(backupPath, &store.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	var ada Player
	var chest Chest
	err = backup.View(func(tx *store.Tx) error {
		_, errAda := tx.Record("player/ada", &ada)
		_, errChest := tx.Component(chestAt, "chest", &chest)
		return errors.Join(errAda, errChest)
	})
	if err := errors.Join(err, backup.Close()); err != nil || ada.Gold != 30 || chest.Items["gold"] != 70 {
		t.Errorf("the backup has %v and %v: %v", ada, chest, err)
	}
}
