package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/cmd/voxeldb/internal/units"
	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/store/history"
)

// pastFlags choose between a world's present and its past.
type pastFlags struct {
	moment  *inspect.Moment
	notKept history.NotKept
}

// asOfFlag adds --as-of to a command that shows the past without what was not kept.
func asOfFlag(cmd *cobra.Command) *pastFlags {
	f := &pastFlags{notKept: history.LeaveOut}
	momentFlag(cmd, &f.moment, "as-of", `read the world as it was then, such as 2h, "2026-12-24 18:30" or a commit's number`)
	return f
}

// wholeAsOfFlags adds --as-of and --not-kept to a command whose result could pass for a whole world.
func wholeAsOfFlags(cmd *cobra.Command) *pastFlags {
	f := asOfFlag(cmd)
	f.notKept = history.Refuse
	cmd.Flags().Var(parsed[history.NotKept]{&f.notKept, "today|none", parseNotKept}, "not-kept",
		"with --as-of, give the records and components that history does not keep today's values, or none")
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
		if f.moment == nil && f.notKept != history.Refuse {
			return errors.New("--not-kept goes with --as-of")
		}
		return nil
	}
	return f
}

// of returns the content of w that the flags choose.
func (f *pastFlags) of(w access.World) access.Content {
	if f.moment == nil {
		return w
	}
	return w.AsOf(access.Past{Moment: *f.moment, NotKept: f.notKept})
}

func parseNotKept(text string) (history.NotKept, error) {
	switch text {
	case "today":
		return history.UseToday, nil
	case "none":
		return history.LeaveOut, nil
	}
	return 0, errors.New("it must be today or none")
}

func momentFlag(cmd *cobra.Command, dst **inspect.Moment, name, usage string) {
	cmd.Flags().Var(optional(dst, "TIME|COMMIT", parseMoment), name, usage)
}

func parseMoment(text string) (inspect.Moment, error) {
	if commit, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64); err == nil {
		return inspect.Moment{Commit: &commit}, nil
	}
	t, err := units.Time(text, time.Now())
	if err != nil {
		err = fmt.Errorf("%w, or a commit's number", err)
	}
	return inspect.Moment{Time: t}, err
}

// localTime returns a time as the flags take it.
func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// explainHistory adds advice to an error about what the history lacks.
func explainHistory(err error) error {
	switch {
	case errors.Is(err, history.ErrOff):
		return fmt.Errorf(`%w; "voxeldb history WORLD --enable" keeps it from then on`, err)
	case errors.Is(err, access.ErrNotWhole):
		return fmt.Errorf(`%w; add "--not-kept today" to use today's values for what is missing, or "--not-kept none" to leave it out`, err)
	}
	return err
}
