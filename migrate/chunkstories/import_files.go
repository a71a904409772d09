package chunkstories

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// storeFiles brings over what the world folder has beside its regions.
func (m *importer) storeFiles() error {
	if m.info != nil {
		if err := m.storeRecord(infoRecord, m.info); err != nil {
			return err
		}
	}
	if m.site.home == nil {
		return nil
	}
	if file, ok := findIn(*m.site.home, mappingsFile); ok && !file.IsDir() {
		if err := m.storeMappings(file); err != nil {
			return err
		}
	}
	if !m.site.whole {
		if m.infoFile != "" {
			m.report.notef("the source is only regions, so nothing but the info and the id table was taken from %s", m.site.home)
		}
		return nil
	}
	entries, err := m.site.home.List()
	for i := 0; i < len(entries) && err == nil; i++ {
		err = m.storeEntry(entries[i])
	}
	return err
}

func (m *importer) storeEntry(e source.Entry) error {
	isFile := func(name string) bool { return !e.IsDir() && strings.EqualFold(e.Name(), name) }
	isFolder := func(name string) bool { return e.IsDir() && strings.EqualFold(e.Name(), name) }
	switch {
	case isFile(internalFile):
		return m.storeJSON(internalRecord, e)
	case isFile(oldInternalFile):
		data, err := readFile(e, maxTextBytes)
		return m.storeBytes(oldInternalRecord, e, data, err)
	case isFolder(playersFolder):
		return m.storePlayers(e)
	case isFolder(heightmapsFolder), isFolder(summariesFolder):
		m.report.notef("heights were recomputed from the cells, and %s was not read", e.Name())
	case !isFolder(regionsFolder) && !isFile(mappingsFile) && e.Name() != m.infoFile:
		m.census.strays.add(e.Name())
	}
	return nil
}

func (m *importer) storePlayers(folder source.Entry) error {
	files, err := folder.List()
	if err != nil {
		return m.damaged(folder.String(), withoutPath(err))
	}
	for _, file := range files {
		name, isJSON := strings.CutSuffix(strings.ToLower(file.Name()), playerExt)
		switch {
		case !file.IsDir() && isJSON:
			if err := m.storeJSON(playerPrefix+name, file); err != nil {
				return err
			}
		case !file.IsDir() && hasExt(name, regionExt):
			m.report.skip(file.String(), "a player in the binary form that came before JSON")
		default:
			m.census.strays.add(folder.Name() + "/" + file.Name())
		}
	}
	return nil
}

func (m *importer) readText(file source.Entry, limit int64) (string, error) {
	text, latin1, err := readText(file, limit)
	if latin1 {
		m.census.latin1.add(file.Name())
	}
	return text, err
}

func (m *importer) storeJSON(key string, file source.Entry) error {
	text, err := m.readText(file, maxTextBytes)
	var v value
	var raw components.Raw
	if err == nil {
		v, err = parseJSON(text)
	}
	if err == nil {
		raw, err = v.pack()
	}
	return m.storeFile(key, file, raw, err)
}

// storeBytes is storeFile for binary data.
func (m *importer) storeBytes(key string, file source.Entry, data []byte, damage error) error {
	var raw components.Raw
	if damage == nil {
		raw, damage = components.Marshal(data)
	}
	return m.storeFile(key, file, raw, damage)
}

// storeFile keeps what was read from a file under key, unless there was damage.
func (m *importer) storeFile(key string, file source.Entry, raw components.Raw, damage error) error {
	if damage == nil {
		damage = arg.CheckName(key)
	}
	if damage != nil {
		return m.damaged(file.String(), damage)
	}
	err := m.storeRecord(key, raw)
	if errors.Is(err, errRepeated) {
		m.report.skip(file.String(), err.Error())
		return nil
	}
	return err
}

var errRepeated = errors.New("an earlier file has the same name but for its case")

func (m *importer) storeRecord(key string, raw components.Raw) error {
	return m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
		switch repeated, err := tx.Record(key, new(components.Raw)); {
		case err != nil:
			return err
		case repeated:
			return errRepeated
		}
		m.report.Records++
		return tx.SetRecord(key, raw)
	})
}

func (m *importer) storeMappings(file source.Entry) error {
	text, err := m.readText(file, maxMappingsBytes)
	if err != nil {
		return m.damaged(file.String(), err)
	}
	var table mappings
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := table.addLine(line); err != nil {
			if err := m.damaged(fmt.Sprintf("%s:%d", file, number), err); err != nil {
				return err
			}
		}
	}
	err = m.world.UpdateContext(m.ctx, func(tx *store.Tx) error {
		for _, id := range slices.Sorted(maps.Keys(table.blocks)) {
			if err := tx.SetBlockType(schema.BlockType{ID: id, Name: table.blocks[id]}); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		return nil
	})
	if err != nil || len(table.RequiredMods)+len(table.IDs) == 0 {
		return err
	}
	raw, err := components.Marshal(table)
	return m.storeFile(mappingsRecord, file, raw, err)
}
