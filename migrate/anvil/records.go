package anvil

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/base/arg"
	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/anvil/internal/mca"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/migrate/internal/driver"
	"github.com/voxeldb/voxeldb/migrate/internal/pipeline"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
	"github.com/voxeldb/voxeldb/store"
)

// backupSuffix ends the name of the previous version of a .dat file.
const backupSuffix = "_old"

// A fileRecord is level.dat or a player's file, read as a record.
type fileRecord struct {
	key   string
	file  *source.Entry
	value components.Raw
	err   error

	fromBackup, notJSON bool
}

// recordStats name the files that were irregular.
type recordStats struct{ fromBackup, notJSON, empty report.Examples }

func (s *recordStats) note(r *report.Builder) {
	r.NoteList("unreadable, so the .dat_old beside it was imported, as the game would load it", s.fromBackup)
	r.NoteList("not valid JSON, and imported as it is", s.notJSON)
	r.NoteList("empty, and not imported", s.empty)
}

func (m *importer) storeLevel() error {
	if m.selection.level == nil {
		return nil
	}
	level := &fileRecord{key: LevelRecord, file: m.selection.level}
	m.ids.forge = forgeNamesIn(level.readNBT())
	return m.storeRecord(level)
}

func (m *importer) storePlayers() error {
	read := func(p playerFile) (*fileRecord, error) {
		r := &fileRecord{key: p.key, file: p.entry}
		if err := arg.CheckName(r.key); err != nil {
			r.err = fmt.Errorf("its name cannot be a record's: %w", err)
		} else if r.file.HasExt(".json") {
			r.readJSON()
		} else {
			r.readNBT()
		}
		return r, nil
	}
	return pipeline.Map(m.job.Context, pipeline.Slice(m.selection.players), read, func(r *fileRecord) error {
		m.job.Advance(r.file.Size())
		// A crash leaves empty files, and the game then starts that player afresh.
		if r.file.Size() == 0 && !r.fromBackup {
			m.records.empty.Add(r.file.String())
			return nil
		}
		return m.storeRecord(r)
	})
}

func (m *importer) storeRecord(r *fileRecord) error {
	switch {
	case r.err != nil:
		return m.job.Damaged(r.file.String(), source.Cause(r.err))
	case r.fromBackup:
		m.records.fromBackup.Add(r.file.String())
	case r.notJSON:
		m.records.notJSON.Add(r.file.String())
	}
	m.job.Report.Records++
	return m.job.Out.Add(driver.RecordBytes(r.key, r.value), func(tx *store.Tx) error { return tx.SetRecord(r.key, r.value) })
}

// readNBT reads the file or, if that is damaged, its backup. It returns what it parsed.
func (r *fileRecord) readNBT() (root nbt.Compound) {
	if root, r.err = readNBTFile(r.file); r.err != nil {
		backup := r.file.Parent().Lookup(r.file.Name() + backupSuffix)
		if !backup.IsFile() || !isDamage(r.err) {
			return nil
		}
		var err error
		if root, err = readNBTFile(backup); err != nil {
			return nil
		}
		r.fromBackup = true
	}
	r.value, r.err = nbt.Pack(root)
	return root
}

// isDamage reports whether err is about a file's content, and not about access or a limit.
func isDamage(err error) bool {
	return !errors.Is(err, fs.ErrPermission) && !errors.Is(err, store.ErrTooLarge)
}

// readNBTFile accepts a file that is uncompressed too, as some editors save it.
func readNBTFile(e *source.Entry) (nbt.Compound, error) {
	data, err := e.ReadAll(mca.MaxDocumentBytes)
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = mca.Gunzip(data)
	}
	if err != nil {
		return nil, err
	}
	return nbt.Parse(data)
}

// readJSON keeps text that is not valid JSON too, since the game's parser is lenient.
func (r *fileRecord) readJSON() {
	data, err := r.file.ReadAll(mca.MaxDocumentBytes)
	var text string
	if err == nil {
		text, _, err = textio.Decode(data)
	}
	if err == nil {
		_, err = textio.CheckUTF8(text)
	}
	if r.err = err; err == nil {
		r.notJSON = !json.Valid([]byte(text))
		r.value, r.err = components.Marshal(text)
	}
}
