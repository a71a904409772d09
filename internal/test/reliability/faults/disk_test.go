//go:build linux && (amd64 || arm64)

package faults

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// sectorSize is what a disk writes whole or not at all.
const sectorSize = 512

// A disk replays a recording, and knows what a power cut could leave of it. It
// promises no more than POSIX: only a sync of a file saves its data and size,
// and only a sync of the directory saves its name.
type disk struct {
	files   map[inode]*file
	names   []inode // the files that the path may name: the synced one, then each later one
	promise promise
}

type file struct {
	saved    []byte
	unsynced []event // wrote or resized
	// failedSync holds the sectors, by offset, whose sync failed. Linux goes on
	// showing them, but no later sync writes them.
	failedSync map[int64][]byte
}

func newDisk() *disk { return &disk{files: map[inode]*file{}, names: []inode{0}} }

func (d *disk) file(i inode) *file {
	if d.files[i] == nil {
		d.files[i] = &file{failedSync: map[int64][]byte{}}
	}
	return d.files[i]
}

func (d *disk) apply(e event) {
	switch e := e.(type) {
	case wrote:
		d.file(e.file).unsynced = append(d.file(e.file).unsynced, e)
	case resized:
		d.file(e.file).unsynced = append(d.file(e.file).unsynced, e)
	case synced:
		d.file(e.file).sync()
	case syncFailed:
		d.file(e.file).failSync()
	case renamed:
		d.names = append(d.names, e.file)
	case syncedDirectory:
		d.names = d.names[len(d.names)-1:]
	case promise:
		d.promise = e
	}
}

// sectors yields each sector of a write, which bbolt always aligns.
func (w wrote) sectors(yield func(offset int64, data []byte) bool) {
	for i := 0; i < len(w.data); i += sectorSize {
		if !yield(w.offset+int64(i), w.data[i:min(i+sectorSize, len(w.data))]) {
			return
		}
	}
}

func resize(b []byte, size int64) []byte {
	return append(b, make([]byte, max(0, size-int64(len(b))))...)[:size]
}

func put(b []byte, offset int64, data []byte) []byte {
	b = resize(b, max(int64(len(b)), offset+int64(len(data))))
	copy(b[offset:], data)
	return b
}

func (f *file) sync() {
	for _, e := range f.unsynced {
		switch e := e.(type) {
		case wrote:
			f.saved = put(f.saved, e.offset, e.data)
			for offset := range e.sectors {
				delete(f.failedSync, offset)
			}
		case resized:
			f.saved = resize(f.saved, e.size)
			maps.DeleteFunc(f.failedSync, func(offset int64, _ []byte) bool { return offset >= e.size })
		}
	}
	f.unsynced = nil
}

func (f *file) failSync() {
	f.unsynced = slices.DeleteFunc(f.unsynced, func(e event) bool {
		w, isWrite := e.(wrote)
		maps.Insert(f.failedSync, w.sectors)
		return isWrite
	})
}

// cached returns what a reader of the world's file sees while the power is on.
func (d *disk) cached() []byte {
	f := d.file(d.names[len(d.names)-1])
	all := file{slices.Clone(f.saved), f.unsynced, nil}
	for offset, data := range f.failedSync {
		all.saved = put(all.saved, offset, data)
	}
	all.sync()
	return all.saved
}

// cut returns one of the things that the world's path could hold if the power
// went now. It reuses the memory of image.
func (d *disk) cut(r *rand.Rand, image []byte) (_ []byte, exists bool) {
	name := d.names[r.IntN(len(d.names))]
	f := d.file(name)
	image = append(image[:0], f.saved...)
	if r.IntN(2) == 0 {
		for offset, data := range f.failedSync {
			image = put(image, offset, data)
		}
	}
	unsynced := slices.Clone(f.unsynced)
	if r.IntN(2) == 0 {
		r.Shuffle(len(unsynced), func(i, j int) { unsynced[i], unsynced[j] = unsynced[j], unsynced[i] })
	}
	kept := []float64{0, 0.2, 0.5, 0.5, 0.8, 0.8, 0.95, 1}[r.IntN(8)]
	for _, e := range unsynced {
		if r.Float64() >= kept {
			continue
		}
		switch e := e.(type) {
		case wrote:
			torn := r.Float64() >= kept
			for offset, data := range e.sectors {
				if !torn || r.IntN(2) == 0 {
					image = put(image, offset, data)
				}
			}
		case resized:
			image = resize(image, e.size)
		}
	}
	return image, name != 0
}
