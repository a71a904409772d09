package postgres_test

import (
	"context"
	"errors"
	"log"

	"github.com/voxeldb/voxeldb/store"
	_ "github.com/voxeldb/voxeldb/store/postgres" // lets a path be a URL
)

// This moves a world from a file into PostgreSQL and back, with its dimensions and history.
func Example() {
	const url = "postgres://game@db.example/worlds?world=lobby"
	copyWorld := func(from, to string, opts *store.WriteOptions) error {
		w, err := store.Open(from, &store.Options{ReadOnly: true})
		if err != nil {
			return err
		}
		_, err = w.CopyTo(context.Background(), to, opts)
		return errors.Join(err, w.Close())
	}
	if err := copyWorld("lobby.db", url, nil); err != nil {
		log.Fatal(err)
	}
	if err := copyWorld(url, "lobby.db", &store.WriteOptions{Overwrite: true}); err != nil {
		log.Fatal(err)
	}
}
