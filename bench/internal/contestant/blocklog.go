package contestant

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/voxel"
)

// A History finds edits.
type History interface {
	// Find appends the changes that a lookup asks for to dst, from the newest.
	Find(dst []terrain.Change, q terrain.Lookup) ([]terrain.Change, error)
	Close() error
}

// The columns and indexes of CoreProtect's table of blocks. A row has the block that was
// broken or placed, and its action says which.
const blockLogSchema = `
	CREATE TABLE block (time INTEGER, user INTEGER, wid INTEGER, x INTEGER, y INTEGER, z INTEGER,
		type INTEGER, data INTEGER, meta BLOB, blockdata BLOB, action INTEGER, rolled_back INTEGER);
	CREATE INDEX by_place ON block (wid, x, z, time);
	CREATE INDEX by_user ON block (user, time);
	CREATE INDEX by_type ON block (type, time);`

// WriteBlockLog stores a log in a SQLite table like CoreProtect's. [SQLite] can compact it.
func WriteBlockLog(dir string, log *terrain.Log) (err error) {
	db, err := sql.Open(sqliteDriver, sqliteFile(dir))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := insertLog(tx, log); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func insertLog(tx *sql.Tx, log *terrain.Log) error {
	if _, err := tx.Exec("PRAGMA cache_size=-262144;" + blockLogSchema); err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO block VALUES (?, ?, 1, ?, ?, ?, ?, 0, NULL, NULL, ?, 0)")
	if err != nil {
		return err
	}
	for _, b := range log.Bursts {
		for i := b.From; i < b.To; i++ {
			p, block, placed := log.Edits[i].Pos, log.Before[i].ID(), !log.Edits[i].Cell.IsAir()
			if placed {
				block = log.Edits[i].Cell.ID()
			}
			if _, err := insert.Exec(b.Second, b.Actor, p.X, p.Y, p.Z, int64(block), placed); err != nil {
				return err
			}
		}
	}
	_, err = tx.Exec("ANALYZE")
	return err
}

type blockLog struct {
	db       *sql.DB
	actors   []string
	prepared map[int]*sql.Stmt // by the width of the box, which is 0 for an actor
	args     []any
}

// OpenBlockLog opens what [WriteBlockLog] wrote. The names of the actors stay in memory.
func OpenBlockLog(dir string, actors []string) (History, error) {
	db, err := sql.Open(sqliteDriver, sqliteFile(dir)+"?_mutex=no&_locking_mode=EXCLUSIVE")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := db.Ping(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &blockLog{db: db, actors: actors, prepared: map[int]*sql.Stmt{}}, nil
}

// Each column of a result costs calls into C, so a row is packed into two integers.
// No x or z of a log is negative.
const (
	axisBits     = 21
	packedSelect = "SELECT (time << 31) | (user << 17) | (action << 16) | type, (x << 42) | (z << 21) | (y + (1 << 20)) FROM block "
)

func (l *blockLog) unpack(what, where int64) terrain.Change {
	const axis = 1<<axisBits - 1
	c := terrain.Change{
		Second: what >> 31, Actor: l.actors[what>>17&(1<<14-1)], Before: voxel.BlockID(what),
		Pos: voxel.At(int(where>>(2*axisBits)), int(where&axis)-1<<(axisBits-1), int(where>>axisBits&axis)),
	}
	if placed := what>>16&1 == 1; placed {
		c.Before, c.After = voxel.Air, c.Before
	}
	return c
}

// query lists each x of a box. The index then seeks to its range of z, where a range of x
// would scan every z.
func (l *blockLog) query(q terrain.Lookup) (_ *sql.Rows, err error) {
	b, width := q.Box, q.Box.Size().X
	if q.Actor != "" {
		l.args = append(l.args[:0], slices.Index(l.actors, q.Actor), q.After)
	} else {
		l.args = append(l.args[:0], b.Min.Y, b.Max.Y-1, b.Min.Z, b.Max.Z-1)
		for x := b.Min.X; x < b.Max.X; x++ {
			l.args = append(l.args, x)
		}
	}
	if l.prepared[width] == nil {
		where := "INDEXED BY by_user WHERE user = ? AND time > ?"
		if width > 0 {
			where = fmt.Sprintf("INDEXED BY by_place WHERE wid = 1 AND y BETWEEN ? AND ? AND z BETWEEN ? AND ? AND x IN (?%s)", strings.Repeat(", ?", width-1))
		}
		if l.prepared[width], err = l.db.Prepare(packedSelect + where); err != nil {
			return nil, err
		}
	}
	return l.prepared[width].Query(l.args...)
}

// Find implements [History].
func (l *blockLog) Find(dst []terrain.Change, q terrain.Lookup) ([]terrain.Change, error) {
	rows, err := l.query(q)
	if err != nil {
		return nil, err
	}
	var what, where int64
	start := len(dst)
	for err == nil && rows.Next() {
		if err = rows.Scan(&what, &where); err == nil {
			dst = append(dst, l.unpack(what, where))
		}
	}
	slices.SortFunc(dst[start:], func(a, b terrain.Change) int { return cmp.Compare(b.Second, a.Second) })
	return dst, errors.Join(err, rows.Close(), rows.Err())
}

// Close implements [History].
func (l *blockLog) Close() error { return l.db.Close() }
