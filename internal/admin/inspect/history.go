package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/history"
)

// History describes what a world's history keeps.
type History struct {
	Enabled bool `json:"enabled"`
	*Kept        // nil unless it is enabled
}

// Kept is [history.Info] with the names that it has in JSON.
type Kept struct {
	Since          time.Time `json:"since"`
	OldestCommit   uint64    `json:"oldestCommit"`
	Commit         uint64    `json:"commit"`
	Bytes          int64     `json:"bytes"`
	MaxAgeSeconds  int64     `json:"maxAgeSeconds"` // 0 is no limit
	MaxBytes       int64     `json:"maxBytes"`
	Records        []string  `json:"records"`
	SkipComponents []string  `json:"skipComponents"`
}

// HistoryOf describes the history, without reading its edits.
func HistoryOf(tx *store.Tx) (History, error) {
	info, err := history.Stat(tx)
	if errors.Is(err, history.ErrOff) {
		return History{}, nil
	} else if err != nil {
		return History{}, err
	}
	return History{true, &Kept{
		Since: info.OldestTime, OldestCommit: info.Oldest.Commit, Commit: tx.Cursor().Commit, Bytes: info.Bytes,
		MaxAgeSeconds: int64(info.MaxAge / time.Second), MaxBytes: info.MaxBytes,
		Records: append([]string{}, info.Records...), SkipComponents: append([]string{}, info.SkipComponents...),
	}}, nil
}

// CheckActor returns an error that suggests near names, unless the actor is "" or has edits in the history.
func CheckActor(tx *store.Tx, actor string) error {
	if actor == "" {
		return nil
	}
	actors, err := history.Actors(tx)
	if err != nil || slices.Contains(actors, actor) {
		return err
	}
	const most = 10
	unknown := fmt.Sprintf("the history has no edits by %.64q", actor)
	switch near := edits.NearNames(actors, actor); {
	case len(near) > 0:
		return fmt.Errorf("%s; did you mean %s?", unknown, strings.Join(near, " or "))
	case len(actors) == 0:
		return fmt.Errorf("%s, or by any other named actor", unknown)
	case len(actors) <= most:
		return fmt.Errorf("%s; its actors are %.64q", unknown, actors)
	}
	return fmt.Errorf(`%s; "voxeldb log --summary" lists its %d actors`, unknown, len(actors))
}
