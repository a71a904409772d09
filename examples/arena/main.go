// Command arena plays many rounds of a digging game at once, each on its own fork of
// one template, and saves the world of the round with the best score.
//
//	go run ./examples/arena [-rounds 100] [winner.db]
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sync"

	"github.com/voxeldb/voxeldb/store"
)

func main() {
	count := flag.Int("rounds", 100, "how many rounds to play at once")
	flag.Parse()
	if err := run(context.Background(), *count, cmp.Or(flag.Arg(0), "winner.db"), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, count int, path string, out io.Writer) (err error) {
	if count < 1 {
		return errors.New("-rounds must be at least 1")
	}
	// A game would rather open its template from a file, with Options.ReadOnly.
	template, err := store.OpenMemory(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, template.Close()) }()
	if err := template.Update(buildArena); err != nil {
		return err
	}

	rounds := make([]round, count)
	for i := range rounds {
		world, err := template.Fork(nil)
		if err != nil {
			return err
		}
		defer func() { _ = world.Close() }() // This discards the fork, and cannot fail.
		rounds[i] = round{number: i + 1, world: world}
	}

	var playing sync.WaitGroup
	failures := make([]error, count)
	for i := range rounds {
		playing.Go(func() { failures[i] = rounds[i].play() })
	}
	playing.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}

	winner := slices.MaxFunc(rounds, func(a, b round) int { return cmp.Compare(a.score, b.score) })
	if _, err := winner.world.CopyTo(ctx, path, nil); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "round %d of %d won with %d gold; its arena is in %s\n", winner.number, count, winner.score, path)
	return err
}
