// Package postgres keeps worlds in a PostgreSQL database, so that a network of game servers
// can open any world on whichever machine has room, and take it over when that one dies.
//
// The result of [Open] is an ordinary [store.World]. Its writer holds a lease, which it
// renews in the background. Another opener gets [store.ErrLocked], naming the holder, or waits
// [store.Options.LockTimeout]. After a crash the lease lapses by itself. A writer that has been
// deposed, however long it was paused, commits nothing and gets [ErrDeposed].
//
// A writer that loses its connection tries again, and finds out what became of a commit whose
// answer was lost. It holds no connection while it is idle.
//
// A world opened with [store.Options.ReadOnly] takes no lease, and shows one commit while a
// writer goes on. It holds a connection, which does not count towards the pool's limit, and a
// transaction, which keeps vacuum from freeing the rows that are replaced meanwhile. It gets
// [store.ErrSnapshotTooOld] if it loses them.
//
// The tables are created on first use, in the first schema of the search path.
//
// # Moving a world in and out
//
// Once a program imports this package, every function that takes the path of a world also takes
// a URL like postgres://USER@HOST/DATABASE?world=NAME. So [store.World.CopyTo] moves a world into
// the database or back to a file, as the example shows. Restoring, migrating and verifying work
// in the same way. A program that needs nothing else from this package imports it as _.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/base/errs"
	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/format/bulk"
	"github.com/voxeldb/voxeldb/internal/format/disk"
	"github.com/voxeldb/voxeldb/internal/kv/pgkv"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// Errors of a writer, for [errors.Is].
var (
	// ErrDeposed means that the world is no longer this writer's: another has taken it over,
	// or the server has lost writes that it had acknowledged. Updates and reads from the
	// database fail from then on. Close the world. With SyncInterval this is like a
	// crash, and loses the commits that were not yet durable.
	ErrDeposed = errs.ErrDeposed
	// ErrLeaseLapsed means that an Update with SyncInterval was refused, because the lease has not
	// been renewed in time. Updates work again if it is renewed before anyone takes over.
	ErrLeaseLapsed = errs.ErrLeaseLapsed
)

// A Cluster is a database of worlds. Get one from [Connect], or set Pool to a pool of your own.
// Many worlds can share a few connections. When a connection is lost, the whole pool is reset.
// A Cluster is safe for concurrent use while its fields do not change.
type Cluster struct {
	_ [0]func() // forbids == and unkeyed literals, so that fields can be added

	Pool *pgxpool.Pool
	// Holder names this process to those who find its worlds in use. By default it is the
	// host's name and the process id.
	Holder string
	// Lease is how long a writer that has died keeps others out: 10 s by default.
	Lease time.Duration
	// RetryTimeout is how long a writer tries to reach the server before a read or a write
	// fails: 30 s by default. A write has a second more for each MiB.
	RetryTimeout time.Duration
}

func (c *Cluster) config() (pgkv.Cluster, error) {
	const defaultLease, defaultRetry, least = 10 * time.Second, 30 * time.Second, 100 * time.Millisecond
	host, _ := os.Hostname()
	holder := cmp.Or(c.Holder, fmt.Sprintf("%s, process %d", host, os.Getpid()))
	k := pgkv.Cluster{
		Pool: c.Pool, Holder: strings.ToValidUTF8(strings.ReplaceAll(holder, "\x00", "?"), "?"),
		Lease: cmp.Or(c.Lease, defaultLease), Retry: cmp.Or(c.RetryTimeout, defaultRetry),
	}
	switch {
	case c.Pool == nil:
		return k, errors.New("the cluster has no Pool")
	case min(k.Lease, k.Retry) < least:
		return k, fmt.Errorf("the cluster's Lease and RetryTimeout must be at least %v", least)
	}
	return k, nil
}

// path returns the URL of a world, or of the database if name is empty, without a password.
func (c *Cluster) path(name string) string {
	config := c.Pool.Config().ConnConfig
	u, query := url.URL{Scheme: "postgres", User: url.User(config.User), Path: "/" + config.Database}, url.Values{}
	if port := strconv.Itoa(int(config.Port)); strings.HasPrefix(config.Host, "/") {
		query.Set("host", config.Host)
		query.Set("port", port)
	} else {
		u.Host = net.JoinHostPort(config.Host, port)
	}
	if name != "" {
		query.Set("world", name)
	}
	u.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // libpq takes a plus as it is
	return u.String()
}

// do runs fn on the cluster, and names a world in its error.
func (c *Cluster) do(name string, fn func(pgkv.Cluster) error) error {
	k, err := c.config()
	if err != nil {
		return err
	}
	if err = fn(k); err == nil {
		return nil
	}
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting && errors.Is(err, fs.ErrNotExist) {
		err = errors.New(err.Error()) // a missing socket must not pass for a missing world
	}
	return fmt.Errorf("%.2000s: %w", c.path(name), err)
}

// Open opens the world called name in the database at url, and creates the world if it is
// missing. The URL may be anything that libpq takes, and the usual PG variables and .pgpass
// apply. It must not have the parameter "world", which is for [store.Open]. The world has a small
// connection pool of its own, which closes with it. Use a [Cluster] to share one among many worlds.
//
// [store.Options.WAL] is ignored, and TxBytes is at most 256 MiB. Once Open has returned, ctx has no effect.
func Open(ctx context.Context, url, name string, opts *store.Options) (*store.World, error) {
	c, err := Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	w, err := c.open(ctx, name, opts, c.Pool.Close)
	if err != nil {
		c.Pool.Close()
	}
	return w, err
}

// Connect returns a Cluster with a new pool for the database at url, which is as for [Open].
// The pool connects on first use. Call Pool.Close once the cluster's worlds are closed.
func Connect(ctx context.Context, url string) (*Cluster, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || misplacesPassword(url, config) {
		// The parser's error quotes the URL, and cannot find the password in a malformed one.
		return nil, errors.New("the PostgreSQL URL, or a PG variable or a file that it names, is not valid; characters such as @, / and % in a password must be percent-encoded")
	}
	if _, named := config.ConnConfig.RuntimeParams["world"]; named {
		return nil, errors.New("the URL of a database must not have the parameter world; give the world's name separately, or pass the whole URL to store.Open")
	}
	// Without a limit, a first host that has died keeps a failover from reaching the second.
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // statements are retried instead
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	return &Cluster{Pool: pool}, nil
}

// misplacesPassword reports whether a mistake in a URL has put some of the password into a
// part that errors show.
func misplacesPassword(url string, config *pgxpool.Config) bool {
	c := config.ConnConfig
	return strings.Contains(c.User+" "+c.Host+" "+c.Database, "password=") ||
		strings.Contains(c.Host, "@") && !strings.HasPrefix(c.Host, "/") ||
		strings.Contains(c.Database, "@") && strings.Contains(url, "/"+c.Database)
}

// Open is like the function [Open], but uses the cluster's pool, which must stay open until
// the world has closed.
func (c *Cluster) Open(ctx context.Context, name string, opts *store.Options) (*store.World, error) {
	return c.open(ctx, name, opts, func() {})
}

func (c *Cluster) open(ctx context.Context, name string, opts *store.Options, afterClose func()) (*store.World, error) {
	// A commit is one message, whose length is limited. The values at hand must hold a page of the journal.
	const mostTxBytes, leastValueBytes, mostValueBytes = 256 << 20, 4 << 20, 32 << 20
	o := *cmp.Or(opts, new(store.Options))
	o.WAL, o.TxBytes = false, min(cmp.Or(o.TxBytes, mostTxBytes), mostTxBytes)
	var s *pgkv.Store
	err := c.do(name, func(k pgkv.Cluster) (err error) {
		if err := bridge.CheckOptions(&o); err != nil {
			return err
		}
		s, err = k.Open(ctx, name, pgkv.Options{
			ReadOnly: o.ReadOnly, MustExist: o.MustExist, LockTimeout: o.LockTimeout, Preload: schema.BucketMeta, ReadAhead: schema.BucketJournal,
			CacheBytes: min(max(cmp.Or(o.CacheBytes/8, mostValueBytes), leastValueBytes), mostValueBytes),
		})
		if err == nil && s.Empty() {
			if _, err = bulk.Write(ctx, s, bulk.Empty(disk.NewHeader(o.Shape)), nil); err != nil {
				err = errors.Join(err, s.Close())
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	w, err := bridge.OpenOn(closingStore{s, afterClose}, c.path(name), &o)
	if err != nil {
		return nil, err
	}
	return w.(*store.World), nil
}

type closingStore struct {
	*pgkv.Store
	afterClose func()
}

func (s closingStore) Close() error {
	defer s.afterClose()
	return s.Store.Close()
}

// WorldInfo describes one of a cluster's worlds.
type WorldInfo struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`  // of its data, without PostgreSQL's overhead
	Holder string `json:"holder"` // empty unless a writer has it
}

// List returns the worlds, in order of name.
func (c *Cluster) List(ctx context.Context) (worlds []WorldInfo, err error) {
	err = c.do("", func(k pgkv.Cluster) error {
		found, err := k.List(ctx)
		for _, w := range found {
			worlds = append(worlds, WorldInfo(w))
		}
		return err
	})
	return worlds, err
}

// Clone copies the last durable commit of a world, which may be in use, to a new name. The
// server does the copying, in one transaction. If the name is taken, the error is [io/fs.ErrExist].
func (c *Cluster) Clone(ctx context.Context, from, to string) error {
	return c.do(from, func(k pgkv.Cluster) error { return k.Clone(ctx, from, to) })
}

// Drop deletes a world. If a writer has it, the error is [store.ErrLocked].
func (c *Cluster) Drop(ctx context.Context, name string) error {
	return c.do(name, func(k pgkv.Cluster) error { return k.Drop(ctx, name) })
}
