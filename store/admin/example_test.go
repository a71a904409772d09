package admin_test

import (
	"log"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
)

func ExampleServe() {
	world, err := store.Open("world.db", nil)
	if err != nil {
		log.Fatal(err)
	}
	if server, err := admin.Serve(world); err != nil {
		log.Print(err) // the game can run without it
	} else {
		defer func() { _ = server.Close() }()
	}

	// While the game runs here, "voxeldb backup world.db -o copy.db" works.

	if err := world.Close(); err != nil {
		log.Print(err)
	}
}
