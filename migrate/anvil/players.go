package anvil

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// playerFolders are where a world keeps its players' files. The newest layout comes
// first, and wins.
var playerFolders = []struct{ path, ext, prefix string }{
	{"players/data", ".dat", PlayerRecordPrefix}, // from 26.1
	{"players/advancements", ".json", AdvancementsRecordPrefix},
	{"players/stats", ".json", StatsRecordPrefix},
	{"playerdata", ".dat", PlayerRecordPrefix},
	{"advancements", ".json", AdvancementsRecordPrefix},
	{"stats", ".json", StatsRecordPrefix},
	{"players", ".dat", PlayerRecordPrefix}, // by name, up to 1.7.5
}

// playerRoots returns the names that playerFolders have in the world's folder.
func playerRoots() (names []string) {
	for _, folder := range playerFolders {
		name, _, _ := strings.Cut(folder.path, "/")
		names = append(names, name)
	}
	return names
}

// A playerFile is a file that becomes the record key.
type playerFile struct {
	key   string
	entry *source.Entry
}

// listPlayers selects the players' files of world, and notes the other files beside them.
func (s *selection) listPlayers(world *source.Entry) error {
	keys, visited := map[string]bool{}, map[string]bool{}
	var backups int64
	for _, from := range playerFolders {
		folder, entries, err := listBelow(world, from.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		visited[folder.String()] = true
		var older, ignored []string
		for _, e := range entries {
			switch key := from.prefix + strings.TrimSuffix(e.Name(), path.Ext(e.Name())); {
			case visited[e.String()]:
			case e.HasExt(".dat" + backupSuffix):
				backups++
			case !e.HasExt(from.ext):
				ignored = append(ignored, e.Name())
			case keys[key]:
				older = append(older, "the older copy "+e.Name())
			default:
				keys[key], s.players = true, append(s.players, playerFile{key, e})
			}
		}
		s.leaveOut(" from "+folder.String(), append(older, ignored...))
	}
	if backups > 0 {
		s.leaveOut("", []string{report.Count(backups, "backup") + " of players' files (.dat_old)"})
	}
	return nil
}

// listBelow returns the folder at a slash-separated path below from, and its entries.
func listBelow(from *source.Entry, below string) (folder *source.Entry, entries []*source.Entry, err error) {
	folder = from
	for name := range strings.SplitSeq(below, "/") {
		if folder, err = folder.Find(name); err != nil {
			return nil, nil, err
		}
	}
	entries, err = folder.List()
	return folder, entries, err
}
