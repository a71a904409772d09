package admin_test

import (
	"errors"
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

func ExampleServeWith() {
	world, err := store.Open("world.db", nil)
	if err != nil {
		log.Fatal(err)
	}
	server, err := admin.ServeWith(world, &admin.Options{AllowWrites: true})
	if err != nil {
		log.Fatal(err)
	}

	// While the game runs here, "voxeldb undo world.db --actor mallory" works too.
	// The game hears of it through world.Subscribe.

	if err := errors.Join(server.Close(), world.Close()); err != nil {
		log.Print(err)
	}
}
