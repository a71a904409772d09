package mca

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/voxeldb/voxeldb/internal/files/stage"
)

// A Writer writes one region file. It creates the file for the first column.
type Writer struct {
	out    *stage.Folder
	folder string // ends with a slash
	at     Pos

	file     *stage.FolderFile
	header   [firstSector * sectorBytes]byte
	sectors  int   // used after the header
	external int64 // how many columns are in files of their own
}

// NewWriter returns the Writer of the region at a position, in a folder of out that ends with a slash.
func NewWriter(out *stage.Folder, folder string, at Pos) *Writer {
	return &Writer{out: out, folder: folder, at: at}
}

// External returns how many columns were too large for the region file, and are in files of their own.
func (w *Writer) External() int64 { return w.external }

// Add writes a column's zlib data, unless that is nil.
func (w *Writer) Add(p Pos, data []byte) (err error) {
	if data == nil {
		return nil
	}
	if w.file == nil {
		if w.file, err = w.out.Create(fmt.Sprintf("%sr.%d.%d.mca", w.folder, w.at.X, w.at.Z)); err != nil {
			return err
		}
	}
	method := zlibbed
	if prefixBytes+len(data) > manySectors*sectorBytes {
		if err := w.out.WriteFile(w.folder+externalName(p), data); err != nil {
			return err
		}
		method, data = method|external, nil
		w.external++
	}
	start, count := firstSector+w.sectors, (prefixBytes+len(data)+sectorBytes-1)/sectorBytes
	padded := make([]byte, count*sectorBytes)
	binary.BigEndian.PutUint32(padded, uint32(len(data)+1))
	padded[prefixBytes-1] = byte(method)
	copy(padded[prefixBytes:], data)

	entry := locationSize * slotIndex(p)
	binary.BigEndian.PutUint32(w.header[entry:], uint32(start<<8|count))
	binary.BigEndian.PutUint32(w.header[sectorBytes+entry:], uint32(time.Now().Unix()))
	w.sectors += count
	_, err = w.file.WriteAt(padded, int64(start)*sectorBytes)
	return err
}

// Close writes the header. It does nothing if no column was added.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	_, err := w.file.WriteAt(w.header[:], 0)
	return errors.Join(err, w.file.Close())
}
