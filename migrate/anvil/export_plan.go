package anvil

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/internal/base/textio"
	"github.com/voxeldb/voxeldb/store"
)

// The data versions that an export goes by.
const (
	versionRootSections = 2844 // the layout of 1.18, which is the oldest that is written
	versionFallback     = 2975 // 1.18.2, for a world that has none: every later game upgrades it
	versionFullID       = 3463 // the status has a namespace
	versionNewFolders   = 4772 // every dimension is under "dimensions", and players under "players"
	versionBareStates   = 5006 // a palette entry is a name, or has "id" and "properties"
)

// plan surveys the dimensions to export, and settles what applies to all their columns.
func (x *exporter) plan(w *store.World, tx *store.Tx) error {
	table, err := tx.BlockTable()
	if err != nil {
		return err
	}
	if x.commits, err = findImportCommits(x.ctx, tx, table); err != nil {
		return err
	}
	names, err := x.chooseDimensions(w, tx)
	if err := cmp.Or(err, x.readLevel(tx)); err != nil {
		return err
	}
	x.version = x.levelVersion
	for _, name := range names {
		d, err := x.survey(tx, name)
		if err != nil {
			return err
		}
		if len(d.regions) > 0 {
			x.dimensions, x.version = append(x.dimensions, d), max(x.version, d.newest)
		}
	}
	x.states = newBlockStates(table, x.level != nil || x.version > 0)
	if x.version < versionRootSections {
		x.version = versionFallback
	}
	return x.placeDimensions(len(names) == 1)
}

func (x *exporter) chooseDimensions(w *store.World, tx *store.Tx) ([]string, error) {
	if w.DimensionName() == "" && x.opts.Box == nil && !x.opts.OneDimension {
		return tx.Dimensions()
	}
	return []string{w.DimensionName()}, x.report.SkipOtherDimensions(w, tx)
}

// placeDimensions gives each dimension its title, its folder and its height.
func (x *exporter) placeDimensions(alone bool) error {
	taken := map[string]*exportDimension{}
	// The main dimension comes last, as it takes a title that it only seems to have if no other has it.
	for _, d := range slices.Backward(x.dimensions) {
		switch d.title = titleOf(d.name); {
		case d.name == "":
			if d.title = titleOf(d.likelySource()); d.title == "" || taken[d.title] != nil {
				d.title = overworld
			}
		case d.title != "":
		case alone:
			d.title = overworld
		default:
			d.title = titleOf("voxeldb:" + d.name)
		}
		if d.title == "" {
			return fmt.Errorf("%s: dimension %s has a name that Minecraft does not allow; rename it to one like namespace:name, or export it alone", x.world, textio.Quote(d.name))
		}
		if other := taken[d.title]; other != nil {
			return fmt.Errorf("%s: dimensions %s and %s would both be %s; rename one, or export each alone", x.world, textio.Quote(d.name), textio.Quote(other.name), d.title)
		}
		taken[d.title], d.folder = d, folderOf(d.title, x.levelVersion >= versionNewFolders)
		d.settleHeight()
	}
	return nil
}

// dimensionID matches the game's names for dimensions, but for those that would leave their folder.
var dimensionID = regexp.MustCompile(`^[a-z0-9_-][a-z0-9_.-]*:[a-z0-9_-][a-z0-9_.-]*(/[a-z0-9_-][a-z0-9_.-]*)*$`)

// titleOf returns the game's name for a world's dimension, or "" if it has none.
func titleOf(name string) string {
	if modFolder.MatchString(name) {
		return name
	}
	if title := canonical(name); dimensionID.MatchString(title) || numberedFolder.MatchString(title) {
		return title
	}
	return ""
}

// folderOf returns where a dimension is in a save: "" or a path that ends with a slash.
func folderOf(title string, newFolders bool) string {
	old, isVanilla := map[string]string{overworld: "", nether: "DIM-1/", theEnd: "DIM1/"}[title]
	namespace, name, isID := strings.Cut(title, ":")
	switch {
	case isVanilla && !newFolders:
		return old
	case !isID:
		return title + "/"
	}
	return "dimensions/" + namespace + "/" + name + "/"
}
