package chunkstories

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/migrate/internal/report"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

func (x *exporter) writeFiles() error {
	x.info = value{kind: objectKind}
	for r, err := range x.tx.Records("") {
		if err := cmp.Or(err, x.ctx.Err()); err != nil {
			return err
		}
		f, err := x.convertRecord(r)
		if err != nil {
			x.report.Skip("record "+textio.Quote(r.Key), err.Error())
			continue
		}
		if f.name != "" {
			if err := x.out.WriteFile(f.folder+"/"+f.name, f.data); err != nil {
				return err
			}
		}
		x.report.Records++
	}
	x.mappings.blocks = x.nameBlocks()
	if err := x.out.WriteFile(mappingsFile, x.mappings.appendText(nil)); err != nil {
		return err
	}
	return x.writeInfo(&x.info)
}

type outFile struct {
	folder, name string
	data         []byte
}

// convertRecord returns the file that r becomes, or adds r to x.info or x.mappings. An error is the
// reason to leave r out.
func (x *exporter) convertRecord(r store.Record) (f outFile, err error) {
	var v value
	switch player, isPlayer := strings.CutPrefix(r.Key, playerPrefix); {
	case r.Key == mappingsRecord:
		err = r.Value.Decode(&x.mappings)
	case r.Key == oldInternalRecord:
		f.name = oldInternalFile
		err = r.Value.Decode(&f.data)
	case r.Key == infoRecord:
		if v, err = unpackObject(r); err == nil {
			x.info = v
		}
	case r.Key == internalRecord:
		v, err = unpackObject(r)
		x.place.shiftPosition(v.get("spawnLocation"))
		x.oldSpawn = *v.get("spawnLocation")
		f = outFile{"", internalFile, standardJSON.append(nil, &v)}
	case isPlayer && !isPlayerName(player):
		err = errors.New("a player's name must be in lower case, and a plain file name on every system")
	case isPlayer:
		v, err = unpackObject(r)
		x.place.shiftPosition(locationOf(&v))
		f = outFile{playersFolder, player + playerExt, gameJSON.append(nil, &v)}
	case strings.HasPrefix(r.Key, trailerPrefix):
		err = errors.New("0x2E has no form for the binary entities of a headerless region")
	default:
		err = errors.New("the game has no place for it")
	}
	return f, err
}

func unpackObject(r store.Record) (value, error) {
	// The most that msgpack makes of a text: 9 bytes for the 4 of "0.0,".
	const limit = maxTextBytes * 9 / 4
	if len(r.Value) > limit {
		return value{}, fmt.Errorf("it has %d bytes, and the limit is %d", len(r.Value), limit)
	}
	v, err := unpack(r.Value)
	if err == nil && v.kind != objectKind {
		err = errors.New("it is not a map")
	}
	return v, err
}

// isPlayerName reports whether name is safe as a file name on every system. It is the
// only part of an exported path that comes from the world, which is untrusted.
func isPlayerName(name string) bool {
	const maxBytes = 200
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.TrimRight(stem, " ")
	isDevice := slices.Contains([]string{"con", "prn", "aux", "nul"}, stem) ||
		len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && unicode.IsDigit(rune(stem[3]))
	return stem != "" && !isDevice && len(name) <= maxBytes && utf8.ValidString(name) && name == strings.ToLower(name) &&
		!strings.ContainsAny(name, `/\:*?"<>|`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// writeInfo writes worldInfo.json, and properties.json, which the game has needed instead since 2021.
// That must have a spawn.
func (x *exporter) writeInfo(info *value) error {
	completeInfo(info, x.out.Name(), x.place.size)
	spawn := info.get("spawn")
	x.place.shiftPosition(spawn)
	if err := x.out.WriteFile(worldInfoFile, standardJSON.append(nil, info)); err != nil {
		return err
	}
	info.set("spawn", x.chooseSpawn(spawn, &x.oldSpawn))
	info.rename(generatorKey, lastGeneratorKey)
	return x.out.WriteFile(propertiesFile, standardJSON.append(nil, info))
}

// nameBlocks gives each id in the table or the cells a unique name without spaces.
// Names that already qualify are assigned first, so that none of them changes.
func (x *exporter) nameBlocks() map[voxel.BlockID]string {
	names, taken := map[voxel.BlockID]string{}, map[string]bool{airName: true}
	var unnamed, renamed, detailed report.Examples
	for t := range x.table.All() {
		x.ids.Put(t.ID, true)
		if owner, _ := x.table.Lookup(t.Name); owner == t.ID && t.ID != voxel.Air && word(t.Name) == t.Name && !taken[t.Name] {
			names[t.ID], taken[t.Name] = t.Name, true
		}
		if t.Properties != nil || t.Color.A != 0 {
			detailed.Add(textio.Quote(t.Name))
		}
	}
	for id := range x.ids.Blocks() {
		if names[id] != "" {
			continue
		}
		t, named := x.table.Type(id)
		suffix := "_" + strconv.Itoa(int(id))
		name := cmp.Or(word(t.Name), "block"+suffix)
		for taken[name] {
			name += suffix
		}
		names[id], taken[name] = name, true
		switch {
		case !named:
			unnamed.Add(name)
		case name != t.Name:
			renamed.Add(textio.Quote(t.Name) + " as " + textio.Quote(name))
		}
	}
	x.report.BlockTypes = int64(len(names))
	x.report.NoteList("ids without a name got one in "+mappingsFile+", to be changed to that of a block that the game has", unnamed)
	x.report.NoteList("the id table needs names that are unique and have no spaces, so it has", renamed)
	x.report.NoteList("the id table has no place for the colour and properties of", detailed)
	return names
}
