package workload

import (
	"fmt"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

func (s *Suite) size() ([]report.Row, error) {
	var sizes []report.Series
	for _, k := range s.kinds(contestant.Peers...) {
		err := s.inCopy(k, s.World, func(dir string) error {
			size, err := sizeOf(dir, "*")
			if err != nil {
				return err
			}
			sizes = append(sizes, once(k.Name, size))
			return s.check(k, dir, s.World, nil)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.Name, err)
		}
	}
	sqlite := report.Row{
		Name: "size/sqlite", Title: "File size", Headline: true,
		Series: sizes, Unit: report.Bytes, Rivals: []string{contestant.SQLite.Name}, Target: report.AtMost(0.7),
		Method: "The same cells after `compact`, `VACUUM` or a full compaction. voxeldb's file also has heights. " +
			"SQLite's blobs are at zstd's default level, as Luanti writes them.",
	}
	anvil := report.Row{
		Name: "size/anvil", Title: "File size of a Minecraft world", Headline: true,
		Unit: report.Bytes, Rivals: []string{"Anvil"}, Target: report.AtMost(0.58), Missing: needsAnvil,
		Method: "A whole import, with its biomes, entities and other data, against the game's `region/*.mca` alone.",
	}
	stories := report.Row{
		Name: "size/chunkstories", Title: "File size", Headline: true,
		Series: sizes, Unit: report.Bytes, Rivals: []string{contestant.RegionFiles.Name}, Target: report.AtMost(0.22),
		Method: "As `size/sqlite`, against our region files. `-chunkstories` compares with the game's own instead.",
	}
	var err error
	if s.Anvil != "" {
		if anvil.Series, err = s.importSizes(anvilFormat, s.Anvil, anvil.Rivals[0]); err != nil {
			return nil, err
		}
	}
	if s.ChunkStories != "" {
		stories.Title, stories.Method = "File size of a Chunk Stories world", "An import against the game's own `regions/*.csf`, without its heightmaps."
		stories.Series, err = s.importSizes(chunkStoriesFormat, s.ChunkStories, stories.Rivals[0])
	}
	return []report.Row{anvil, sqlite, stories}, err
}

func (s *Suite) importSizes(f format, source, name string) ([]report.Series, error) {
	theirs, err := sizeOf(f.regions(source), f.pattern)
	if err != nil {
		return nil, err
	}
	sizes := []report.Series{once(name, theirs)}
	for _, k := range s.kinds() {
		err := s.inImport(k, f, source, func(dir string) error {
			size, err := sizeOf(dir, "*.db")
			sizes = append(sizes, once(k.Name, size))
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.Name, err)
		}
	}
	return sizes, nil
}

func (s *Suite) churn() ([]report.Row, error) {
	const allowance = "the allowance"
	sc := newScript(s.World, s.Effort.churnEdits/scatteredBatch, scatteredBatch, (*terrain.Places).Scattered)
	var sizes []report.Series
	for _, k := range s.kinds() {
		churned, compacted, err := s.churnSizes(k, sc)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", k.Name, err)
		}
		sizes = append(sizes, once(k.Name, churned))
		if k.Name == defaultMode {
			sizes = append(sizes, once("compacted", compacted), once(allowance, 1.5*compacted+journalCap))
		}
	}
	return []report.Row{{
		Name: "churn", Title: "File size after a million scattered edits",
		Series: sizes, Unit: report.Bytes, Rivals: []string{allowance}, Target: report.AtMost(1),
		Method: fmt.Sprintf("The file after %d edits as in `scattered` and `Close`, once. The allowance is 1.5× what it then "+
			"compacts to, plus the journal's cap of %d MiB.", len(sc.edits), journalCap>>20),
	}}, nil
}

func (s *Suite) churnSizes(k contestant.Kind, sc script) (churned, compacted float64, err error) {
	err = s.inCopy(k, s.World, func(dir string) error {
		err := s.trialIn(dir, k, s.World, s.roomy(s.World), func(st contestant.Store) ([]terrain.Edit, error) {
			p, err := sc.play(st.Apply, never)
			return p.edits, err
		})
		if err != nil {
			return err
		}
		if churned, err = sizeOf(dir, "*.db"); err != nil {
			return err
		}
		if err := k.Compact(dir); err != nil {
			return err
		}
		if compacted, err = sizeOf(dir, "*.db"); err != nil {
			return err
		}
		return s.check(k, dir, s.World, sc.edits)
	})
	return churned, compacted, err
}
