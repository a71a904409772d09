package chunkstories

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
)

// storeFiles imports the files of the world folder other than its regions.
func (m *importer) storeFiles() error {
	if m.info != nil {
		if err := m.storeRecord(infoRecord, m.info); err != nil {
			return err
		}
	}
	if file := m.files.worldFolder.Lookup(mappingsFile); file.IsFile() {
		if err := m.storeMappings(file); err != nil {
			return err
		}
	}
	if !m.files.whole && m.infoFile != "" {
		m.job.Report.Notef("the source is only regions, so nothing but the info and the id table was taken from %s", m.files.worldFolder)
	}
	for _, e := range m.files.entries {
		if err := m.storeEntry(e); err != nil {
			return err
		}
	}
	return nil
}

func (m *importer) storeEntry(e *source.Entry) error {
	isFile := func(name string) bool { return e.IsFile() && e.Named(name) }
	isFolder := func(name string) bool { return e.IsDir() && e.Named(name) }
	switch {
	case isFile(internalFile):
		return m.storeJSON(internalRecord, e)
	case isFile(oldInternalFile):
		data, err := readFile(e, maxTextBytes)
		return m.storeBytes(oldInternalRecord, e, data, err)
	case isFolder(playersFolder):
		return m.storePlayers(e)
	case isFolder(heightmapsFolder), isFolder(summariesFolder):
		m.job.Report.Notef("heights were recomputed from the cells, and %s was not read", e.Name())
	case !isFolder(regionsFolder) && !isFile(mappingsFile) && e.Name() != m.infoFile:
		m.stats.ignored.Add(e.Name())
	}
	return nil
}

func (m *importer) storePlayers(folder *source.Entry) error {
	files, err := folder.List()
	if err != nil {
		return m.job.Damaged(folder.String(), source.Cause(err))
	}
	for _, file := range files {
		name, isJSON := strings.CutSuffix(strings.ToLower(file.Name()), playerExt)
		switch {
		case !file.IsDir() && isJSON:
			if err := m.storeJSON(playerPrefix+name, file); err != nil {
				return err
			}
		case file.HasExt(regionExt):
			m.job.Report.Skip(file.String(), "a player in the binary form that came before JSON")
		default:
			m.stats.ignored.Add(folder.Name() + "/" + file.Name())
		}
	}
	return nil
}

// readText reads a text file, and notes in the report if it is Latin-1.
func (m *importer) readText(file *source.Entry, limit int64) (string, error) {
	text, latin1, err := readText(file, limit)
	if latin1 {
		m.stats.latin1.Add(file.Name())
	}
	return text, err
}

// readDocument parses a text file that is only of use whole, and packs its value.
func (m *importer) readDocument(file *source.Entry, parse func(string) (value, error)) (v value, raw components.Raw, err error) {
	text, err := m.readText(file, maxTextBytes)
	if err != nil {
		return v, nil, err
	}
	for number, line := range lines(text) {
		if _, err := textio.CheckUTF8(line); err != nil {
			return v, nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if v, err = parse(text); err == nil {
		raw, err = v.pack()
	}
	return v, raw, err
}

func (m *importer) storeJSON(key string, file *source.Entry) error {
	_, raw, err := m.readDocument(file, parseJSON)
	return m.storeFile(key, file, raw, err)
}

// storeBytes is storeFile for binary data.
func (m *importer) storeBytes(key string, file *source.Entry, data []byte, damage error) error {
	var raw components.Raw
	if damage == nil {
		raw, damage = components.Marshal(data)
	}
	return m.storeFile(key, file, raw, damage)
}

// storeFile stores raw as the record key. If damage is not nil, it reports the file as
// damaged instead.
func (m *importer) storeFile(key string, file *source.Entry, raw components.Raw, damage error) error {
	if damage == nil {
		damage = arg.CheckName(key)
	}
	if damage != nil {
		return m.job.Damaged(file.String(), damage)
	}
	if m.recordKeys[key] {
		m.job.Report.Skip(file.String(), "an earlier file has the same name but for its case")
		return nil
	}
	return m.storeRecord(key, raw)
}

func (m *importer) storeRecord(key string, raw components.Raw) error {
	m.recordKeys[key] = true
	m.job.Report.Records++
	return m.job.Out.Add(driver.RecordBytes(key, raw), func(tx *store.Tx) error { return tx.SetRecord(key, raw) })
}

func (m *importer) storeMappings(file *source.Entry) error {
	text, err := m.readText(file, maxMappingsBytes)
	if err != nil {
		return m.job.Damaged(file.String(), err)
	}
	var table mappings
	for number, line := range lines(text) {
		if err := table.addLine(line); err != nil {
			if err := m.job.Damaged(fmt.Sprintf("%s:%d", file, number), err); err != nil {
				return err
			}
		}
	}
	err = m.job.Out.Add(len(text), func(tx *store.Tx) error {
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
