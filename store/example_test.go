package store_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// This moves a block to the nether in one transaction.
func ExampleTx_In() {
	world, err := store.OpenMemory(nil)
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = world.Close() }()
	at := voxel.At(0, 64, 0)
	nether, err := world.Dimension("nether", nil)
	if err := errors.Join(err, world.Poke(at, voxel.Block(7))); err != nil {
		log.Panic(err)
	}

	err = world.Update(func(tx *store.Tx) error {
		below, err := tx.In("nether")
		if err != nil {
			return err
		}
		cell, err := tx.Peek(at)
		return errors.Join(err, tx.Poke(at, voxel.Empty), below.Poke(at, cell))
	})
	if err != nil {
		log.Panic(err)
	}
	cell, err := nether.Peek(at)
	fmt.Println(cell.ID(), err)
	// Output: 7 <nil>
}

// A test suite builds its template once, and gives each test a fork to change.
func ExampleWorld_Fork() {
	template, err := store.OpenMemory(nil)
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = template.Close() }()
	at := voxel.At(0, 64, 0)
	if err := template.Poke(at, voxel.Block(1)); err != nil {
		log.Panic(err)
	}

	for test := range 2 {
		fork, err := template.Fork(nil)
		if err != nil {
			log.Panic(err)
		}
		cell, err := fork.Peek(at)
		if err := errors.Join(err, fork.Poke(at, voxel.Empty), fork.Close()); err != nil {
			log.Panic(err)
		}
		fmt.Println("test", test, "starts with block", cell.ID())
	}
	// Output:
	// test 0 starts with block 1
	// test 1 starts with block 1
}
