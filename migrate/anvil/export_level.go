package anvil

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/migrate/anvil/nbt"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

const levelFile = "level.dat"

func (x *exporter) readLevel(tx *store.Tx) error {
	var stored components.Raw
	var err error
	if x.hasWorldGen, err = tx.Record(WorldGenRecord, &stored); err != nil {
		return err
	}
	found, err := tx.Record(LevelRecord, &stored)
	if !found || err != nil {
		return err
	}
	if x.level, err = storedNBT[nbt.Compound](stored); err != nil {
		return x.inLevel(err)
	}
	data, _ := x.level.Get("Data").(nbt.Compound)
	x.levelVersion, _ = integer(data.Get("DataVersion"))
	return nil
}

func (x *exporter) inLevel(err error) error {
	return fmt.Errorf("%s: record %q: %w", x.world, LevelRecord, err)
}

// writeLevel writes the imported level.dat or, if there is none, a new one.
func (x *exporter) writeLevel() error {
	level := x.level
	if level == nil {
		level = x.newLevel()
		x.report.Notef("the world has no %s, so the save has a new one: in creative mode, with void wherever no column is finished", levelFile)
	} else {
		x.report.Records++
		x.noteMissingFiles()
	}
	data, err := gzipNBT(level)
	if err != nil {
		return x.inLevel(err)
	}
	return x.out.WriteFile(levelFile, data)
}

// noteMissingFiles names what the imported level.dat relies on, and no import takes.
func (x *exporter) noteMissingFiles() {
	if x.levelVersion >= versionNewFolders {
		if !x.hasWorldGen {
			x.report.Notef("the game does not open this save without %s, which only an import of all dimensions takes: copy it from the original save", worldGenFile)
		}
		x.report.Notef("from 26.1 the game's rules, time and weather are in data folders that are not imported: copy those from the original save to keep them")
	}
	data, _ := x.level.Get("Data").(nbt.Compound)
	packs, _ := data.Get("DataPacks").(nbt.Compound)
	enabled, _ := packs.Get("Enabled").(nbt.List)
	if slices.ContainsFunc(enabled, func(v nbt.Value) bool {
		name, _ := v.(nbt.String)
		return strings.HasPrefix(string(name), "file/")
	}) {
		x.report.Notef("%s enables data packs, which are not imported: copy the datapacks folder from the original save", levelFile)
	}
	settings, _ := data.Get("WorldGenSettings").(nbt.Compound)
	defined, _ := settings.Get("dimensions").(nbt.Compound)
	for _, d := range x.dimensions {
		if defined != nil && !slices.Contains(vanillaDimensions, d.title) && defined.Get(d.title) == nil {
			x.report.Notef("%s does not define %s, so the game loads it only if a data pack or a mod does", levelFile, d.title)
		}
	}
}

var vanillaDimensions = []string{overworld, nether, theEnd}

// newLevel returns a level.dat in the form of 1.18.2, which every later game upgrades.
// It claims the newest column's version, so that an older game warns before it opens the save.
func (x *exporter) newLevel() nbt.Compound {
	const anvilVersion, creative = 19133, 1
	var dimensions nbt.Compound
	for _, title := range vanillaDimensions {
		dimensions = append(dimensions, field(title, voidDimension(title)))
	}
	spawn := new(voxel.At(0, 64, 0))
	for _, d := range x.dimensions {
		if d.title == overworld {
			spawn = cmp.Or(d.tally.spawn, spawn)
		} else if dimensions.Get(d.title) == nil && dimensionID.MatchString(d.title) {
			dimensions = append(dimensions, field(d.title, voidDimension(overworld)))
		}
	}
	version, name := max(x.version, versionFallback), nbt.String("1.18.2")
	if version != versionFallback {
		name = nbt.String(fmt.Sprintf("data version %d", version))
	}
	return nbt.Compound{field("Data", nbt.Compound{
		field("version", nbt.Int(anvilVersion)),
		field("DataVersion", nbt.Int(versionFallback)),
		field("Version", nbt.Compound{field("Id", nbt.Int(version)), field("Name", name), field("Series", nbt.String("main")), field("Snapshot", nbt.Byte(0))}),
		field("LevelName", nbt.String(x.out.Name())),
		field("LastPlayed", nbt.Long(time.Now().UnixMilli())),
		field("initialized", nbt.Byte(1)),
		field("GameType", nbt.Int(creative)),
		field("allowCommands", nbt.Byte(1)),
		field("SpawnX", nbt.Int(spawn.X)), field("SpawnY", nbt.Int(spawn.Y)), field("SpawnZ", nbt.Int(spawn.Z)),
		field("DataPacks", nbt.Compound{field("Enabled", nbt.List{nbt.String("vanilla")}), field("Disabled", nbt.List{})}),
		field("WorldGenSettings", nbt.Compound{
			field("seed", nbt.Long(0)), field("generate_features", nbt.Byte(0)), field("bonus_chest", nbt.Byte(0)), field("dimensions", dimensions),
		}),
	})}
}

// voidDimension defines a dimension of one of the game's types, in which nothing is generated.
func voidDimension(kind string) nbt.Compound {
	return nbt.Compound{field("type", nbt.String(kind)), field("generator", nbt.Compound{
		field("type", nbt.String("minecraft:flat")),
		field("settings", nbt.Compound{
			field("biome", defaultBiome(kind)),
			field("layers", nbt.List{nbt.Compound{field("block", nbt.String(airName)), field("height", nbt.Int(1))}}),
			field("features", nbt.Byte(0)), field("lakes", nbt.Byte(0)), field("structure_overrides", nbt.List{}),
		}),
	})}
}
