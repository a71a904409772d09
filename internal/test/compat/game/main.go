// Game plays a fixed series of ticks on a world, and prints the number of each once it is
// committed. The tests build it on the first release and on today's code, so it may use
// only the API of that release.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
)

func main() {
	o := store.Options{Shape: schema.Shape{SizeX: 256, MinY: -32, MaxY: 96}}
	flag.Int64Var(&o.CacheBytes, "cache", 0, "the cache, in bytes")
	flag.DurationVar(&o.SyncInterval, "sync", 0, "how often to sync (default: at each commit)")
	until := flag.Int("until", 0, "the last tick to play")
	serve := flag.Bool("serve", false, "then serve the admin socket until standard input ends")
	flag.Parse()

	err := run(flag.Arg(0), &o, *until, *serve)
	if errors.Is(err, store.ErrNewerFormat) {
		log.Fatalf("ErrNewerFormat: %v", err)
	} else if err != nil {
		log.Fatal(err)
	}
}

func run(path string, o *store.Options, until int, serve bool) (err error) {
	w, err := store.Open(path, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	var played int
	err = w.View(func(tx *store.Tx) error {
		_, err := tx.Record("tick", &played)
		return err
	})
	for n := played + 1; n <= until && err == nil; n++ {
		if err = w.Update(func(tx *store.Tx) error { return tick(tx, n) }); err == nil {
			fmt.Println(n)
		}
	}
	if err != nil || !serve {
		return err
	}
	server, err := admin.Serve(w)
	if err != nil {
		return err
	}
	fmt.Println("serving")
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, server.Close())
}
