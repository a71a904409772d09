package lattice_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/lattice"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "lattice")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	world, err := store.Open(filepath.Join(dir, "world.db"), nil)
	check(err)
	defer func() { check(world.Close()) }()

	l := lattice.New(world, nil)
	tick := func() {
		changes, err := l.Tick(context.Background())
		check(err)
		for _, body := range changes.Added {
			fmt.Println("add", body.Origin, body.Boxes)
		}
		for _, body := range changes.Replaced {
			fmt.Println("replace", body.Origin, body.Boxes)
		}
		for _, origin := range changes.Removed {
			fmt.Println("remove", origin)
		}
	}

	// Build a platform in memory, then put it in the world.
	var platform lattice.Chunk
	for x := range 8 {
		for z := range 8 {
			check(platform.SetBlock(lattice.Local{X: x, Z: z}, lattice.Block{ID: 1}))
		}
	}
	check(platform.Spawn(l, lattice.Origin{X: -16}))
	tick()

	// Stand a pillar on it, in one transaction.
	check(world.Update(func(tx *store.Tx) error {
		for y := 1; y <= 4; y++ {
			wood := lattice.Block{ID: 2, Rotation: lattice.UpX}
			if err := lattice.In(tx).SetBlock(lattice.Global{X: -14, Y: y, Z: 2}, wood); err != nil {
				return err
			}
		}
		return nil
	}))
	tick()

	// The blocks leave the world, and stay in the chunk.
	check(platform.Despawn())
	tick()
	fmt.Println(platform.Block(lattice.Local{X: 2, Y: 4, Z: 2}))

	// Output:
	// add (-16,0,0) [(0,0,0)-(8,1,8)]
	// replace (-16,0,0) [(0,0,0)-(8,1,8) (2,1,2)-(3,5,3)]
	// remove (-16,0,0)
	// {2 X_0} <nil>
}
