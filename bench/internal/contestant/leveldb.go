package contestant

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/util"
)

// LevelDB keeps paletted 16³ sections in goleveldb, as Bedrock and Dragonfly do.
var LevelDB = Kind{
	Name: "goleveldb",
	Open: (&design{shift: sectionShift, key: keyOf, pack: packPaletted, decode: decodePaletted, open: openLevelDB}).openPeer,
	Compact: func(dir string) error {
		db, err := leveldb.OpenFile(dir, levelOptions)
		if err != nil {
			return err
		}
		return errors.Join(db.CompactRange(util.Range{}), db.Close())
	},
}

// The write buffer is as large as voxeldb's journal, four times the default.
var levelOptions = &opt.Options{
	WriteBuffer:         16 * opt.MiB,
	BlockSize:           16 * opt.KiB,
	BlockCacheCapacity:  16 * opt.MiB,
	CompactionTableSize: 8 * opt.MiB,
	CompactionTotalSize: 64 * opt.MiB,
	Compression:         opt.SnappyCompression,
	Filter:              filter.NewBloomFilter(10),
}

type levelEngine struct {
	db     *leveldb.DB
	batch  leveldb.Batch
	dir    string
	synced bool // whether each batch is
}

func openLevelDB(dir string, o Options) (engine, error) {
	db, err := leveldb.OpenFile(dir, levelOptions)
	if err != nil {
		return nil, err
	}
	return &levelEngine{db: db, dir: dir, synced: o.SyncInterval == 0}, nil
}

func levelKey(k key) []byte { return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(k)) }

func (e *levelEngine) get(k key) ([]byte, error) {
	blob, err := e.db.Get(levelKey(k), nil)
	if errors.Is(err, leveldb.ErrNotFound) {
		err = ErrAbsent
	}
	return blob, err
}

func (e *levelEngine) scan(first, last key, visit func(key, []byte) error) error {
	it := e.db.NewIterator(&util.Range{Start: levelKey(first), Limit: levelKey(last + 1)}, &opt.ReadOptions{DontFillCache: true})
	defer it.Release()
	for it.Next() {
		if err := visit(key(binary.BigEndian.Uint64(it.Key())), it.Value()); err != nil {
			return err
		}
	}
	return it.Error()
}

func (e *levelEngine) put(rows []row) error {
	// A batch grows in small steps, so its memory is reused, and reserved at once.
	const rowOverhead = 16
	size := 0
	for _, r := range rows {
		size += rowOverhead + len(r.blob)
	}
	if cap(e.batch.Dump()) < size {
		if err := e.batch.Load(make([]byte, 0, size+size/4)); err != nil {
			return err
		}
	}
	e.batch.Reset()
	for _, r := range rows {
		e.batch.Put(levelKey(r.key), r.blob)
	}
	return e.db.Write(&e.batch, &opt.WriteOptions{Sync: e.synced})
}

func (*levelEngine) settle() error { return nil }

func (e *levelEngine) close() error {
	if err := e.db.Close(); err != nil || e.synced {
		return err
	}
	// goleveldb syncs its tables, but closes its logs without a sync.
	files, err := os.ReadDir(e.dir)
	for _, f := range files {
		if filepath.Ext(f.Name()) == ".log" {
			err = errors.Join(err, Flush(filepath.Join(e.dir, f.Name())))
		}
	}
	return errors.Join(err, Flush(e.dir))
}
