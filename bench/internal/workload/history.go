package workload

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/voxeldb/voxeldb/bench/internal/adapter"
	"github.com/voxeldb/voxeldb/bench/internal/contestant"
	"github.com/voxeldb/voxeldb/bench/internal/terrain"
	"github.com/voxeldb/voxeldb/store"
)

const (
	historyOff = "history off"
	// setup is the label, in a CPU profile, of playing a log and checking the result.
	setup = "setup"
)

var (
	// liveCadence settles as often as a real server does. That also checkpoints every
	// minute, which would take too long here.
	liveCadence = adapter.Cadence{Settle: 30 * time.Second, Checkpoint: 6 * time.Hour}
	// quickCadence is for the rows that play ten times the reference workload.
	quickCadence = adapter.Cadence{Settle: time.Hour}
)

func (s *Suite) referenceLog() *terrain.Log {
	if s.reference == nil {
		s.reference = terrain.Server{Span: s.Effort.historySpan, Communities: 1, GrieferEdits: s.Effort.grieferEdits}.Play(s.World)
	}
	return s.reference
}

// A playedKey says who keeps a log: SQLite, or voxeldb with history on or off.
type playedKey struct {
	name      string
	cadence   adapter.Cadence
	compacted bool
}

// playedReference returns a directory in which the reference workload has been played.
// It must not be changed.
func (s *Suite) playedReference(name string, c adapter.Cadence) (dir string, err error) {
	key := playedKey{name: name, cadence: c}
	if dir, found := s.played[key]; found {
		return dir, nil
	}
	if dir, err = os.MkdirTemp(s.Dir, "played"); err != nil {
		return "", err
	}
	s.played[key] = dir
	return dir, profiled(setup, func() error {
		log := s.referenceLog()
		if name == contestant.SQLite.Name {
			return contestant.WriteBlockLog(dir, log)
		}
		source, err := s.fixture(voxelDB, log.World)
		if err != nil {
			return err
		}
		if err := copyFile(adapter.WorldFile(dir), adapter.WorldFile(source)); err != nil {
			return err
		}
		if err := s.playLog(dir, log, name, c); err != nil {
			return err
		}
		return s.check(voxelDB, dir, log.World, log.Edits)
	})
}

// compactedReference returns a compacted copy of what playedReference gives at liveCadence.
func (s *Suite) compactedReference(name string) (string, error) {
	key := playedKey{name: name, compacted: true}
	if dir, found := s.played[key]; found {
		return dir, nil
	}
	source, err := s.playedReference(name, liveCadence)
	if err != nil {
		return "", err
	}
	dir, k := source+"-compacted", voxelDB
	if name == contestant.SQLite.Name {
		k = contestant.SQLite
	}
	s.played[key] = dir
	if err := os.CopyFS(dir, os.DirFS(source)); err != nil {
		return "", err
	}
	return dir, profiled(setup, func() error { return k.Compact(dir) })
}

// playLog plays a log in a directory that has its world.
func (s *Suite) playLog(dir string, log *terrain.Log, name string, c adapter.Cadence) error {
	server, err := adapter.OpenServer(dir, store.Options{SyncInterval: time.Second}, c, terrain.LogStart)
	if err != nil {
		return err
	}
	if name != historyOff {
		err = server.Enable(nil)
	}
	if err == nil {
		err = server.Play(s.ctx, log)
	}
	return errors.Join(err, server.Close())
}

// withServer calls fn with the world in dir, opened when a log has ended.
func withServer(dir string, log *terrain.Log, o store.Options, fn func(*adapter.Server) error) error {
	server, err := adapter.OpenServer(dir, o, liveCadence, log.End)
	if err != nil {
		return err
	}
	return errors.Join(fn(server), server.Close())
}

// ifOurs returns entrants that are all voxeldb under other names, or none if that is left out.
func (s *Suite) ifOurs(entrants ...entrant) []entrant {
	if !s.runs(defaultMode) {
		return nil
	}
	return entrants
}

func describeCadence(c adapter.Cadence) string {
	text := fmt.Sprintf("the tail is settled every %g simulated seconds", c.Settle.Seconds())
	if c.Checkpoint > 0 {
		text += fmt.Sprintf(", with a checkpoint every %g simulated hours", c.Checkpoint.Hours())
	}
	return text
}
