package contestant

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
)

// SQLite keeps a zstd blob for each 16³ under an integer key, as Luanti does.
var SQLite = Kind{
	Name: "SQLite",
	Open: (&design{shift: sectionShift, key: keyOf, pack: packPlanes, decode: decodePlanes, open: openSQLite}).openPeer,
	Compact: func(dir string) error {
		db, err := sql.Open(sqliteDriver, sqliteFile(dir))
		if err != nil {
			return err
		}
		_, err = db.Exec("VACUUM")
		return errors.Join(err, db.Close())
	},
}

const (
	sqliteDriver = "tuned sqlite3"
	// The log may grow as long as voxeldb's journal, four times SQLite's default.
	walBytes   = 16 << 20
	sqlitePage = 4096
)

func init() {
	// In WAL mode, only synchronous=FULL makes each commit durable.
	pragmas := fmt.Sprintf(`PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=%d;
		PRAGMA cache_size=-16384; PRAGMA mmap_size=%d`, walBytes/sqlitePage, 1<<30)
	sql.Register(sqliteDriver, &sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		_, err := c.Exec(pragmas, nil)
		return err
	}})
}

func sqliteFile(dir string) string { return filepath.Join(dir, "map.sqlite") }

// A sqliteEngine writes on one connection, and reads on one for each caller.
type sqliteEngine struct {
	path                  string
	db                    *sql.DB
	writer                *sql.Conn
	begin, upsert, commit *sql.Stmt // of writer
	one, between          *sql.Stmt
}

func openSQLite(dir string, _ Options) (engine, error) {
	e := &sqliteEngine{path: sqliteFile(dir)}
	var err error
	if e.db, err = sql.Open(sqliteDriver, e.path+"?_mutex=no"); err != nil {
		return nil, err
	}
	if err := e.prepare(context.Background()); err != nil {
		return nil, errors.Join(err, e.db.Close())
	}
	return e, nil
}

func (e *sqliteEngine) prepare(ctx context.Context) (err error) {
	const readers = 256 // more than there are cores, so that none is ever reopened
	e.db.SetMaxIdleConns(readers)
	if e.writer, err = e.db.Conn(ctx); err != nil {
		return err
	}
	if _, err := e.writer.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS blocks (pos INTEGER PRIMARY KEY, data BLOB)"); err != nil {
		return err
	}
	note := func(s *sql.Stmt, failure error) *sql.Stmt {
		err = errors.Join(err, failure)
		return s
	}
	e.begin = note(e.writer.PrepareContext(ctx, "BEGIN IMMEDIATE"))
	e.upsert = note(e.writer.PrepareContext(ctx, "INSERT INTO blocks VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data"))
	e.commit = note(e.writer.PrepareContext(ctx, "COMMIT"))
	e.one = note(e.db.Prepare("SELECT data FROM blocks WHERE pos = ?"))
	e.between = note(e.db.Prepare("SELECT pos, data FROM blocks WHERE pos BETWEEN ? AND ?"))
	return err
}

func (e *sqliteEngine) get(k key) (blob []byte, err error) {
	err = e.one.QueryRow(int64(k)).Scan(&blob)
	return blob, err
}

func (e *sqliteEngine) scan(first, last key, visit func(key, []byte) error) error {
	rows, err := e.between.Query(int64(first), int64(last))
	if err != nil {
		return err
	}
	var (
		k    int64
		blob sql.RawBytes
	)
	for err == nil && rows.Next() {
		if err = rows.Scan(&k, &blob); err == nil {
			err = visit(key(k), blob)
		}
	}
	return errors.Join(err, rows.Close(), rows.Err())
}

func (e *sqliteEngine) put(rows []row) error {
	if _, err := e.begin.Exec(); err != nil {
		return err
	}
	for _, r := range rows {
		if _, err := e.upsert.Exec(int64(r.key), r.blob); err != nil {
			return err
		}
	}
	_, err := e.commit.Exec()
	return err
}

// settle gives the log its full length. SQLite overwrites the log once it has
// grown, which syncs faster than appending, and a short run would never get there.
// It ignores whatever follows the last valid frame.
func (e *sqliteEngine) settle() error {
	wal, err := os.OpenFile(e.path+"-wal", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	// A page at a time, as SQLite would: larger writes get larger units of page cache.
	page := make([]byte, sqlitePage)
	for n := 0; n < walBytes && err == nil; n += sqlitePage {
		_, err = wal.Write(page)
	}
	return errors.Join(err, wal.Sync(), wal.Close())
}

func (e *sqliteEngine) close() error {
	return errors.Join(e.begin.Close(), e.upsert.Close(), e.commit.Close(), e.one.Close(), e.between.Close(),
		e.writer.Close(), e.db.Close())
}
