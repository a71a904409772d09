package anvil

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
)

// writeRecords writes level.dat and the players' files, and counts the other records.
func (x *exporter) writeRecords(tx *store.Tx) error {
	if err := x.writeLevel(); err != nil {
		return err
	}
	for r, err := range tx.Records("") {
		if err := cmp.Or(err, x.ctx.Err()); err != nil {
			return err
		}
		switch name, data, err := x.fileOf(r); {
		case err != nil:
			x.report.Skip("record "+textio.Quote(r.Key), err.Error())
		case name != "":
			if err := x.out.WriteFile(name, data); err != nil {
				return err
			}
			x.report.Records++
		case r.Key != LevelRecord:
			x.left.add("records", textio.Quote(r.Key), 1)
		}
	}
	return nil
}

// fileOf returns the file that r becomes, or no name if a save has none for it. An error
// is the reason to leave r out.
func (x *exporter) fileOf(r store.Record) (name string, data []byte, err error) {
	if r.Key == WorldGenRecord && x.levelVersion >= versionNewFolders {
		data, err = datFileOf(r.Value)
		return worldGenFile, data, err
	}
	for _, folder := range playerFolders {
		player, found := strings.CutPrefix(r.Key, folder.prefix)
		if !found || strings.HasPrefix(folder.path, "players/") != (x.levelVersion >= versionNewFolders) {
			continue
		}
		if !isPlainFileName(player + folder.ext) {
			return "", nil, errors.New("a player's name must be a plain file name")
		}
		if name = folder.path + "/" + player + folder.ext; folder.ext == ".json" {
			var text string
			err = r.Value.Decode(&text)
			return name, []byte(text), err
		}
		data, err = datFileOf(r.Value)
		return name, data, err
	}
	return "", nil, nil
}

func isPlainFileName(name string) bool {
	const maxBytes = 255
	return len(name) <= maxBytes && filepath.IsLocal(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) })
}

func datFileOf(stored components.Raw) ([]byte, error) {
	root, err := storedNBT[nbt.Compound](stored)
	if err != nil {
		return nil, err
	}
	return gzipNBT(root)
}

// gzipNBT returns the content of a .dat file.
func gzipNBT(root nbt.Compound) ([]byte, error) {
	document, err := root.AppendBinary(nil)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err = w.Write(document)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}
