// Package workload measures the rows of the table. Every run starts from a fresh
// copy of its world, and ends with a check against the model.
package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/report"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
)

// Config says what to measure on.
type Config struct {
	World  *terrain.World
	Dir    string // empty, for the contestants' files
	Rounds int
	// LongRounds is the most rounds for the workloads that wait for checkpoints.
	LongRounds int
	Effort     Effort

	// Anvil and ChunkStories are folders of those games' own files, or empty.
	Anvil, ChunkStories string
	// Postgres is the URL of a database in which schemas may be created, or empty.
	Postgres string
	// ScaleBytes is the size of the larger file in the scaling rows. Zero is ten times World's.
	ScaleBytes int64
	// Release is the first release, or nil if the program was built without it.
	Release *contestant.Kind

	leftOut []string // names of contestants
}

// A Workload is some rows that are measured together.
type Workload struct {
	Name string
	run  func(*Suite) ([]report.Row, error)
}

var all = []Workload{
	{"scattered", (*Suite).scattered},
	{"nearby", (*Suite).nearby},
	{"single", (*Suite).single},
	{"concurrent", (*Suite).concurrent},
	{"pokes", (*Suite).pokes},
	{"peek", (*Suite).peek},
	{"peek-edited", (*Suite).peekEdited},
	{"tick", (*Suite).tick},
	{"load", (*Suite).load},
	{"write", (*Suite).write},
	{"columns", (*Suite).columns},
	{"latency", (*Suite).latency},
	{"thrash", (*Suite).thrash},
	{"size", (*Suite).size},
	{"churn", (*Suite).churn},
	{"memory", (*Suite).memory},
	{"scale", (*Suite).scale},
	{"fork", (*Suite).fork},
	{"history/size", (*Suite).historySize},
	{"history/tick", (*Suite).historyTick},
	{"history/scattered", (*Suite).historyScattered},
	{"history/near", (*Suite).historyNear},
	{"history/days", (*Suite).historyOfMoreDays},
	{"history/players", (*Suite).historyOfMorePlayers},
	{"history/undo", (*Suite).historyUndo},
	{"history/past", (*Suite).historyPast},
	{"history/toggle", (*Suite).historyToggle},
	{"viewer/screen", (*Suite).viewerScreen},
	{"viewer/cache", (*Suite).viewerCache},
	{"viewer/tick", (*Suite).viewerTick},
	onServer("postgres/scattered", (*Suite).postgresScattered),
	onServer("postgres/cold", (*Suite).postgresCold),
	onServer("postgres/cached", (*Suite).postgresCached),
	onServer("postgres/worlds", (*Suite).postgresWorlds),
	onServer("postgres/size", (*Suite).postgresSize),
}

// Names lists the workloads, in the order of the table.
func Names() (names []string) {
	for _, w := range all {
		names = append(names, w.Name)
	}
	return names
}

// isNamed reports whether a name is w's, or that of the workload that w is a part of.
func (w Workload) isNamed(name string) bool {
	return w.Name == name || strings.HasPrefix(w.Name, name+"/")
}

// Select returns the named workloads, or all for no names.
func Select(names []string) ([]Workload, error) {
	for _, name := range names {
		if !slices.ContainsFunc(all, func(w Workload) bool { return w.isNamed(name) }) {
			return nil, fmt.Errorf("no workload %q: there are %s", name, strings.Join(Names(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(w Workload) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, w.isNamed)
	}), nil
}

// A Suite runs workloads, and keeps the worlds that they share.
type Suite struct {
	Config
	ctx      context.Context
	tilings  map[int]*terrain.World
	fixtures map[fixtureKey]string

	reference *terrain.Log
	played    map[playedKey]string

	mapped *mapWorlds
}

// NewSuite returns a suite that stops between two runs once ctx is done.
func NewSuite(ctx context.Context, c Config) *Suite {
	return &Suite{Config: c, ctx: ctx, tilings: map[int]*terrain.World{}, fixtures: map[fixtureKey]string{}, played: map[playedKey]string{}}
}

// Run measures a workload. A wrong result is an error, and a slow one is not.
func (s *Suite) Run(w Workload) ([]report.Row, error) {
	rows, err := w.run(s)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.Name, err)
	}
	for i := range rows {
		r := &rows[i]
		r.Subject = cmp.Or(r.Subject, defaultMode)
		if s.Release == nil && slices.Contains(r.Rivals, Release) {
			r.Missing = needsRelease
		}
	}
	return rows, nil
}

func (s *Suite) tiled(copies int) *terrain.World {
	if s.tilings[copies] == nil {
		s.tilings[copies] = s.World.Tile(copies)
	}
	return s.tilings[copies]
}
