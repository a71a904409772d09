package webmap

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/voxeldb/voxeldb/internal/admin/mapdata"
	"github.com/voxeldb/voxeldb/internal/base/dburl"
)

// identify returns the name of a world, and its path as a command may show it: without a password,
// and valid in any directory.
func identify(path string) (name, shown string, err error) {
	switch {
	case path == "":
		return "world", "", nil
	case dburl.Is(path):
		u, err := dburl.ParseWorld(path)
		return u.World, u.String(), err
	}
	shown, err = filepath.Abs(path)
	return filepath.Base(path), filepath.ToSlash(shown), err // Windows takes slashes too, and they need no quoting.
}

func (h *Handler) historyHint() string {
	command, ok := h.shell("history", h.path, "--enable")
	if h.path == "" || !ok {
		return "History is off. Call history.Enable in the game to see the past and who changed what."
	}
	return "History is off. To turn it on, call history.Enable in the game, or stop the game and run: " + command
}

// undoCommand joins each flag to its value, so that a value may start with a dash.
func undoCommand(sh shell, path string, s mapdata.Selection) string {
	args := []string{"undo", cmp.Or(path, "WORLD"), "--actor=" + s.Actor}
	addTime := func(flag string, t *int64) {
		if t != nil {
			args = append(args, flag+time.Unix(*t, 0).UTC().Format(time.RFC3339))
		}
	}
	addTime("--since=", s.Since)
	addTime("--until=", s.Until)
	if s.Dimension != "" {
		args = append(args, "--dimension="+s.Dimension)
	}
	if command, ok := sh(append(args, "--dry-run")...); ok {
		return command
	}
	return "# No command can have this name. Use history.Undo in the game."
}
