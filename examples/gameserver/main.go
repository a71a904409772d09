// Gameserver runs wandering, digging players over a generated world that is far
// larger than its cache, and prints its tick times and memory.
//
// Each tick is one transaction. It never waits for the disk: tokens load the
// terrain around each player in the background, and commits are synced there too.
//
// It serves a live map of the world, and prints its URL.
//
// The world keeps a history. A griefer burns the ground and the chests at first,
// and is then undone while the players go on digging. The admin socket
// allows writes, so an operator can do the same while the game runs:
//
//	go run ./examples/gameserver -world world.db -grief 1h -duration 1h
//	voxeldb log world.db --actor griefer --limit 10
//	voxeldb undo world.db --actor griefer
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/admin"
	"github.com/voxeldb/voxeldb/store/history"
)

const ticksPerSecond = 20

var shape = schema.Shape{SizeX: 4096, SizeZ: 4096, MaxY: 128}

type config struct {
	path     string
	listen   string
	players  int
	cacheMiB int64
	duration time.Duration
	grief    time.Duration
	every    time.Duration
}

func main() {
	var c config
	flag.StringVar(&c.path, "world", "", "the world's file, to keep and continue (default: a temporary one)")
	flag.StringVar(&c.listen, "map", "127.0.0.1:0", "the address of the map; empty for none")
	flag.IntVar(&c.players, "players", 100, "how many players")
	flag.Int64Var(&c.cacheMiB, "cache", 16, "the cache, in MiB")
	flag.DurationVar(&c.duration, "duration", 30*time.Second, "how long to run")
	flag.DurationVar(&c.grief, "grief", 10*time.Second, "how long the griefer goes on before being undone")
	flag.DurationVar(&c.every, "report", 5*time.Second, "how often to print a line")
	flag.Parse()
	if err := run(c, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(c config, out io.Writer) (err error) {
	if c.path == "" {
		dir, err := os.MkdirTemp("", "gameserver")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		c.path = filepath.Join(dir, "world.db")
	}
	world, err := open(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, world.Close()) }()
	switch server, failure := admin.ServeWith(world, &admin.Options{AllowWrites: true}); {
	case failure == nil:
		defer func() { err = errors.Join(err, server.Close()) }()
	case !errors.Is(failure, errors.ErrUnsupported): // The game can run on a system without Unix sockets.
		return failure
	}
	if c.listen != "" {
		server, url, failure := serveMap(world, c.listen)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		fmt.Fprintln(out, "map:", url)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	players, err := join(ctx, world, c.players)
	if err != nil {
		return err
	}
	defer leave(players)
	if err := play(ctx, c, world, players, out); err != nil {
		return err
	}
	return world.View(func(tx *store.Tx) error { return audit(tx, out) })
}

func open(c config) (*store.World, error) {
	return store.Open(c.path, &store.Options{
		Shape:        shape,
		CacheBytes:   c.cacheMiB << 20,
		SyncInterval: time.Second,
		Generator:    generate,
		Logger:       slog.Default(),
	})
}

// join sets the world up, loads the players, and waits for the terrain around them.
func join(ctx context.Context, world *store.World, count int) (players []*player, err error) {
	err = world.Update(func(tx *store.Tx) error {
		if err := history.Enable(tx, &history.Options{MaxAge: 30 * 24 * time.Hour}); err != nil {
			return err
		}
		for n := range count {
			p, err := loadPlayer(tx, world, n)
			if err != nil {
				return err
			}
			players = append(players, p)
		}
		return registerBlocks(tx)
	})
	for _, p := range players {
		if err == nil {
			err = p.holdTerrain()
		}
		if err == nil {
			err = p.view.Wait(ctx)
		}
	}
	return players, err
}

func leave(players []*player) {
	for _, p := range players {
		p.token.ReleaseAll()
	}
}

// play runs the game with a griefer, undoes what that did, and runs on without.
func play(ctx context.Context, c config, world *store.World, players []*player, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, c.duration)
	defer cancel()
	m := newMonitor(world, out, c.every)
	if c.grief > 0 {
		untilCaught, cancel := context.WithTimeout(ctx, c.grief)
		defer cancel()
		if err := loop(untilCaught, m, func() error { return tick(world, players, true) }); err != nil {
			return err
		}
		if _, err := undoGriefer(world, out); err != nil {
			return err
		}
	}
	return loop(ctx, m, func() error { return tick(world, players, false) })
}

func loop(ctx context.Context, m *monitor, tick func() error) error {
	ticker := time.NewTicker(time.Second / ticksPerSecond)
	defer ticker.Stop()
	for {
		start := time.Now()
		if err := tick(); err != nil {
			return err
		}
		m.tick(time.Since(start))
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// tick is one transaction with many actors.
func tick(world *store.World, players []*player, griefed bool) error {
	return world.Update(func(tx *store.Tx) error {
		for _, p := range players {
			if err := p.act(tx); err != nil {
				return err
			}
		}
		if griefed && len(players) > 0 {
			return grief(tx, players[rand.IntN(len(players))])
		}
		return nil
	})
}

// audit checks that every block ever dug is carried by a player or in a chest.
func audit(tx *store.Tx, out io.Writer) error {
	var dug, kept, chests, chunks int
	for record, err := range tx.Records("player/") {
		var s playerState
		if err := errors.Join(err, record.Value.Decode(&s)); err != nil {
			return err
		}
		dug, kept = dug+s.Dug, kept+s.Carried
	}
	for component, err := range tx.Components(shape.Bounds()) {
		var c chestContents
		if err := errors.Join(err, component.Value.Decode(&c)); err != nil {
			return err
		}
		kept, chests = kept+c.Blocks, chests+1
	}
	for _, err := range tx.Chunks(shape.Bounds()) {
		if err != nil {
			return err
		}
		chunks++
	}
	if dug != kept {
		return fmt.Errorf("%d blocks were dug, but players and chests hold %d", dug, kept)
	}
	_, err := fmt.Fprintf(out, "%d chunks generated; all %d blocks dug are with players or in %d chests\n", chunks, dug, chests)
	return err
}
