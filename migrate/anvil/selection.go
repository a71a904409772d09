package anvil

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/migrate/internal/source"
)

// A selection is everything that an import takes from its source.
type selection struct {
	plans   []*plan
	level   *source.Entry // level.dat, if there is one
	players []playerFile
	omissions
}

// omissions are the notes on what an import leaves in its source.
type omissions []string

func (o *omissions) leaveOut(from string, names []string) {
	if len(names) > 0 {
		*o = append(*o, fmt.Sprintf("not imported%s: %s", from, listNames(names)))
	}
}

// selectOne selects the dimension that was asked for, as the new world's main one.
func selectOne(root *source.Entry, asked string) (*selection, error) {
	all, _, err := findWorlds(root)
	if err != nil {
		return nil, err
	}
	d, err := choose(root, all, asked)
	if err != nil {
		return nil, err
	}
	p, err := makePlan(d, "")
	if err != nil {
		return nil, err
	}
	s := &selection{plans: []*plan{p}, level: levelIn(d.world)}
	s.noteRest(root, d.world, []dimension{d}, all, nil)
	return s, nil
}

// selectAll selects every dimension of the save at root, and its players.
func selectAll(root *source.Entry) (*selection, error) {
	found, _, err := findWorlds(root)
	if err != nil {
		return nil, err
	}
	world, all, err := wholeSave(root, found)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseEach(root, world, all)
	if err != nil {
		return nil, err
	}
	s := &selection{level: levelIn(world)}
	for _, d := range chosen {
		p, err := makePlan(d, targetOf(d.title()))
		if err != nil {
			return nil, err
		}
		s.plans = append(s.plans, p)
	}
	if chosen[0].title() != overworld {
		s.omissions = append(s.omissions, "the source has no overworld, so the main dimension is empty")
	}
	if err := s.listPlayers(world); err != nil {
		return nil, err
	}
	s.findWorldGen(world)
	s.noteRest(root, world, chosen, all, playerRoots())
	return s, nil
}

// worldGenFile is where the game keeps what becomes [WorldGenRecord].
const worldGenFile = "data/minecraft/world_gen_settings.dat"

// findWorldGen selects that file, without which a save of 26.1 or later does not open. It
// is read as a player's is. Paper keeps it in the overworld's folder.
func (s *selection) findWorldGen(world *source.Entry) {
	for _, folder := range []string{"", folderOf(overworld, true)} {
		e := world
		for name := range strings.SplitSeq(folder+worldGenFile, "/") {
			e = e.Lookup(name)
		}
		if e.IsFile() {
			s.players = append(s.players, playerFile{WorldGenRecord, e})
			s.omissions = append(s.omissions, "imported, unlike the rest of its folder: "+e.String())
			return
		}
	}
}

func levelIn(world *source.Entry) *source.Entry {
	if level := world.Lookup("level.dat"); level.IsFile() {
		return level
	}
	return nil
}

// noteRest notes the dimensions that were not chosen, and what else is in the folders
// of those that were. The names in taken are those that were read from world.
func (s *selection) noteRest(root, world *source.Entry, chosen, all []dimension, taken []string) {
	var others []string
	for _, other := range all {
		if i := slices.IndexFunc(chosen, func(d dimension) bool { return d.title() == other.title() }); i < 0 {
			others = append(others, "the dimension "+other.title())
		} else if !samePlace(other.regions, chosen[i].regions) && chosen[i].modern {
			others = append(others, "the older copy in "+other.regions.String())
		} else if !samePlace(other.regions, chosen[i].regions) {
			others = append(others, "the other copy in "+other.regions.String())
		}
	}
	s.leaveOut("", others)
	// A folder above the source that has no level.dat may not be a world, so it is not
	// listed.
	if s.level == nil && (!root.IsDir() || root.Named("region")) {
		return
	}
	var folders []*source.Entry
	for _, d := range chosen {
		if d.folder != nil {
			folders = append(folders, d.folder)
		}
		if levelIn(d.world) != nil {
			folders = append(folders, d.world)
		}
	}
	noted := map[string]bool{}
	for _, folder := range folders {
		if noted[folder.String()] {
			continue
		}
		noted[folder.String()] = true
		accounted := []string{"region", "entities", "dimensions"}
		if samePlace(folder, world) {
			accounted = slices.Concat(accounted, taken, []string{"level.dat"})
		}
		s.noteFolder(folder, accounted, folders)
	}
}

// noteFolder notes what folder holds, other than the accounted names and the folders
// that get a note of their own.
func (s *selection) noteFolder(folder *source.Entry, accounted []string, listed []*source.Entry) {
	var names []string
	for _, e := range folder.Contents() {
		switch {
		case slices.Contains(accounted, strings.ToLower(e.Name())):
		case slices.ContainsFunc(listed, func(other *source.Entry) bool { return samePlace(e, other) }):
		case !numberedFolder.MatchString(e.Name()):
			names = append(names, e.Name())
		default:
			if _, _, err := findWorlds(e); errors.Is(err, errors.ErrUnsupported) {
				s.omissions = append(s.omissions, "not imported: "+err.Error())
			}
		}
	}
	s.leaveOut(" from "+folder.String(), names)
}
