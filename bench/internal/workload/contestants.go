package workload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
)

// The names of the contestants other than the peers.
const (
	// Release is voxeldb's first release.
	Release = "release"

	defaultMode = "voxeldb"
	walMode     = "voxeldb WAL"
	goMC        = "go-mc"
	appendFloor = "append floor"
	bareMap     = "bare map"
)

const needsRelease = "needs `./with-release.sh`"

var voxelDB = adapter.Kind(defaultMode)

var voxelDBWithWAL = contestant.Kind{
	Name: walMode,
	Open: func(dir string, o contestant.Options) (contestant.Store, error) {
		o.WAL = true
		return voxelDB.Open(dir, o)
	},
}

func peerNames() (names []string) {
	for _, k := range contestant.Peers {
		names = append(names, k.Name)
	}
	return names
}

func contestantNames() []string {
	return slices.Concat([]string{defaultMode, walMode, Release}, peerNames(), []string{contestant.Luanti.Name, goMC, appendFloor, bareMap})
}

// flagName returns a contestant's name as it is typed on a command line.
func flagName(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "-")) }

// ContestantFlags lists the names that [Config.Choose] accepts.
func ContestantFlags() (names []string) {
	for _, name := range contestantNames() {
		names = append(names, flagName(name))
	}
	return names
}

// Choose leaves out every contestant that is not named, unless none is. If peers
// is false, it leaves out the peers and go-mc too.
func (c *Config) Choose(names []string, peers bool) error {
	for _, name := range names {
		if !slices.Contains(ContestantFlags(), name) {
			return fmt.Errorf("no contestant %q: there are %s", name, strings.Join(ContestantFlags(), ", "))
		}
		if name == Release && c.Release == nil {
			return fmt.Errorf("the contestant %q %s", name, needsRelease)
		}
	}
	c.leftOut = slices.DeleteFunc(contestantNames(), func(name string) bool {
		return len(names) == 0 || slices.Contains(names, flagName(name))
	})
	if !peers {
		c.leftOut = slices.Concat(c.leftOut, peerNames(), []string{contestant.Luanti.Name, goMC})
	}
	return nil
}

// runs reports whether a contestant takes part.
func (c *Config) runs(name string) bool {
	return !slices.Contains(c.leftOut, name) && (name != Release || c.Release != nil)
}

// Columns returns the columns of the table.
func (c *Config) Columns() report.Columns {
	columns := report.Columns{Subject: defaultMode, Peers: append(peerNames(), contestant.Luanti.Name)}
	if c.runs(Release) {
		columns.Baseline = Release
	}
	return columns
}

// kinds returns those that take part, of voxeldb, its release and some others.
func (c *Config) kinds(others ...contestant.Kind) []contestant.Kind {
	kinds := []contestant.Kind{voxelDB}
	if c.Release != nil {
		kinds = append(kinds, *c.Release)
	}
	return slices.DeleteFunc(append(kinds, others...), func(k contestant.Kind) bool { return !c.runs(k.Name) })
}

// durableKinds returns the contestants of a row that commits durably.
func (c *Config) durableKinds() []contestant.Kind {
	return c.kinds(append([]contestant.Kind{voxelDBWithWAL}, contestant.Peers...)...)
}

// inBothModes splits a row that has a series for each of voxeldb's modes in two.
// The row with the WAL has its own target.
func inBothModes(row report.Row, walTarget report.Target) []report.Row {
	without := func(name string) []report.Series {
		return slices.DeleteFunc(slices.Clone(row.Series), func(s report.Series) bool { return s.Name == name })
	}
	plain, wal := row, row
	plain.Title, plain.Series = row.Title+" (default)", without(walMode)
	wal.Title, wal.Series = row.Title+" (WAL)", without(defaultMode)
	wal.Name, wal.Subject, wal.Target = row.Name+"/wal", walMode, walTarget
	wal.Method = fmt.Sprintf("As `%s`, in the same rounds, with `Options.WAL`.", row.Name)
	return []report.Row{plain, wal}
}

// addToModes gives each of the rows from [inBothModes] another metric of its own mode.
func (r results) addToModes(rows []report.Row, m metric) []report.Row {
	for i, mode := range []string{defaultMode, walMode} {
		rows[i].Series = append(rows[i].Series, r.as(string(m), m, mode)...)
	}
	return rows
}
