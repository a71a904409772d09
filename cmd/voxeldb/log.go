package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxeldb/voxeldb/internal/admin/access"
	"github.com/voxeldb/voxeldb/internal/admin/inspect"
	"github.com/voxeldb/voxeldb/internal/admin/remote"
)

type logFlags struct {
	*filterFlags
	limit       int
	onlySummary bool
}

func logCommand() *cobra.Command {
	var f logFlags
	cmd := &cobra.Command{
		Use:   "log WORLD [--at X,Y,Z | --from X,Y,Z --to X,Y,Z] [--actor NAME] [--since TIME] [--until TIME] [--block NAME] [--limit N] [--json]",
		Short: "Show who changed what",
		Long: `Show who changed what in one dimension, from the newest edit, and then a summary by
actor. The world must keep history: see "voxeldb history".

A fill, or a burst of one actor's edits that are close in time and place, is one line.
With --at, each edit has its own. Times are local, unless they say otherwise.`,
		Example: `  voxeldb log world.db --at 10,64,-3
  voxeldb log world.db --from 0,0,0 --to 99,99,99 --since 3d --summary
  voxeldb log world.db --actor mallory --block tnt --limit 20`,
		Args: arguments("WORLD"),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("limit") && f.limit < 1 {
				return errors.New("--limit must be at least 1")
			}
			return f.validate()
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := remote.Open(cmd.Context(), args[0])
			if err != nil {
				return explainOpen(args[0], err)
			}
			return errors.Join(writeStream(cmd.Context(), cmd.OutOrStdout(), func(out io.Writer) error { return f.print(cmd, w, out) }), w.Close())
		},
	}
	f.filterFlags = newFilterFlags(cmd)
	cmd.Flags().IntVar(&f.limit, "limit", 0, "stop after the newest `N` lines")
	cmd.Flags().BoolVar(&f.onlySummary, "summary", false, "print only the summary by actor")
	jsonFlag(cmd)
	return cmd
}

// An actorSummary adds up one actor's entries.
type actorSummary struct {
	Actor     string    `json:"actor"`
	Edits     int64     `json:"edits"`
	FirstTime time.Time `json:"firstTime"`
	Time      time.Time `json:"time"` // of the newest edit
}

// A logPrinter prints a log as it arrives, so that its length takes no memory.
type logPrinter interface {
	entry(inspect.Entry) error
	// end prints the summary, and whether the limit left anything out.
	end(actors []actorSummary, more bool) error
	// flush prints the entries that it still holds.
	flush() error
}

func (f *logFlags) print(cmd *cobra.Command, w access.World, out io.Writer) error {
	var printer logPrinter = &textLog{out: columns(out)}
	if wantsJSON(cmd) {
		printer = &jsonLog{out: bufio.NewWriter(out)}
	}
	actors := map[string]actorSummary{}
	more, err := w.Log(cmd.Context(), f.dimension, f.Filter, f.limit, func(e inspect.Entry) error {
		a, found := actors[e.Actor]
		if !found {
			a = actorSummary{Actor: e.Actor, FirstTime: e.FirstTime, Time: e.Time}
		}
		if a.Edits += e.Edits; e.FirstTime.Before(a.FirstTime) {
			a.FirstTime = e.FirstTime
		}
		if actors[e.Actor] = a; f.onlySummary {
			return nil
		}
		return printer.entry(e)
	})
	if err == nil {
		busiest := func(a, b actorSummary) int {
			return cmp.Or(cmp.Compare(b.Edits, a.Edits), cmp.Compare(a.Actor, b.Actor))
		}
		err = printer.end(slices.SortedFunc(maps.Values(actors), busiest), more)
	}
	return cmp.Or(err, printer.flush())
}

// A jsonLog prints one object, with an entry on each line.
type jsonLog struct {
	out     *bufio.Writer
	started bool
}

const jsonLogStart = "{\n  \"entries\": ["

func (l *jsonLog) entry(e inspect.Entry) error {
	before := ","
	if !l.started {
		before, l.started = jsonLogStart, true
	}
	encoded, err := encodeJSON(e, "")
	if err == nil {
		_, err = fmt.Fprintf(l.out, "%s\n    %s", before, encoded)
	}
	return err
}

func (l *jsonLog) end(actors []actorSummary, more bool) error {
	if !l.started {
		fmt.Fprint(l.out, jsonLogStart)
	}
	encoded, err := encodeJSON(append([]actorSummary{}, actors...), "")
	fmt.Fprintf(l.out, "\n  ],\n  \"actors\": %s,\n  \"more\": %t\n}\n", encoded, more)
	return err
}

func (l *jsonLog) flush() error { return l.out.Flush() }
