// Quickstart builds an island, edits it in transactions, reopens it, backs it up
// and draws it. Everything goes into ./quickstart-out, and each run starts afresh.
package main

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"log"
	"os"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const (
	outDir     = "quickstart-out"
	worldPath  = outDir + "/world.db"
	backupPath = outDir + "/backup.db"
	mapPath    = outDir + "/map.png"
)

// Components and records are ordinary Go values.
type (
	Chest  struct{ Items map[string]int }
	Sign   struct{ Text string }
	Player struct{ Gold int }
)

var (
	chestAt = voxel.At(4, villageY+1, 0)
	signAt  = voxel.At(4, villageY+1, 2)

	errNotEnoughGold = errors.New("the chest does not hold that much")
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if err := os.MkdirAll(outDir, 0o777); err != nil {
		return err
	}
	if err := os.Remove(worldPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := play(); err != nil {
		return err
	}
	return revisit()
}

// play creates the world and changes it. Each Update is on disk when it returns.
func play() (err error) {
	// A tiny world wraps at 1024 blocks, so the island, around 0, lies across its seams.
	world, err := store.Open(worldPath, &store.Options{Shape: schema.Tiny})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, world.Close()) }()

	if err := world.Update(buildIsland); err != nil {
		return err
	}
	fmt.Println("Built an island in", worldPath)

	if err := world.Update(placeChestAndSign); err != nil {
		return err
	}
	fmt.Println("Placed a chest with 100 gold, and a sign")

	for _, gold := range []int{30, 500} {
		switch err := world.Update(func(tx *store.Tx) error { return loot(tx, "ada", gold) }); {
		case err == nil:
			fmt.Printf("Ada took %d gold: committed\n", gold)
		case errors.Is(err, errNotEnoughGold):
			fmt.Printf("Ada took %d gold: rolled back, as %v\n", gold, err)
		default:
			return err
		}
	}
	return nil
}

func placeChestAndSign(tx *store.Tx) error {
	chest, errChest := tx.RegisterBlock(schema.BlockType{Name: "chest"})
	sign, errSign := tx.RegisterBlock(schema.BlockType{Name: "sign"})
	return errors.Join(errChest, errSign,
		tx.Poke(chestAt, voxel.Block(chest)),
		tx.SetComponent(chestAt, "chest", Chest{Items: map[string]int{"gold": 100}}),
		tx.Poke(signAt, voxel.Block(sign)),
		tx.SetComponent(signAt, "sign", Sign{Text: "Take only what you need"}),
	)
}

// loot pays the player before it looks in the chest. That is safe, because an
// error undoes all that a transaction wrote: no gold is ever made or lost.
func loot(tx *store.Tx, name string, gold int) error {
	var player Player
	if _, err := tx.Record("player/"+name, &player); err != nil {
		return err
	}
	player.Gold += gold
	if err := tx.SetRecord("player/"+name, player); err != nil {
		return err
	}

	var chest Chest
	if _, err := tx.Component(chestAt, "chest", &chest); err != nil {
		return err
	}
	if chest.Items["gold"] < gold {
		return errNotEnoughGold
	}
	chest.Items["gold"] -= gold
	return tx.SetComponent(chestAt, "chest", chest)
}

// revisit opens the world again, reads it, backs it up and draws it.
func revisit() (err error) {
	world, err := store.Open(worldPath, &store.Options{MustExist: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, world.Close()) }()

	if err := world.View(lookAround); err != nil {
		return err
	}

	// A game could go on committing during both of these.
	copied, err := world.CopyTo(context.Background(), backupPath, &store.WriteOptions{Overwrite: true})
	if err != nil {
		return err
	}
	fmt.Printf("Backed up commit %d to %s\n", copied.Commit, backupPath)
	if err := world.View(drawMap); err != nil {
		return err
	}
	fmt.Println("Drew", mapPath)
	return nil
}

func lookAround(tx *store.Tx) error {
	var (
		ada   Player
		chest Chest
		sign  Sign
	)
	_, errAda := tx.Record("player/ada", &ada)
	_, errChest := tx.Component(chestAt, "chest", &chest)
	_, errSign := tx.Component(signAt, "sign", &sign)
	if err := errors.Join(errAda, errChest, errSign); err != nil {
		return err
	}
	fmt.Printf("Reopened: Ada has %d gold, the chest has %d, and the sign says %q\n", ada.Gold, chest.Items["gold"], sign.Text)
	return nil
}

func drawMap(tx *store.Tx) error {
	m, err := tx.Render(context.Background(), nil)
	if err != nil {
		return err
	}
	file, err := os.Create(mapPath)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, m.Image), file.Close())
}
