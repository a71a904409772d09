package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/voxeldb/voxeldb/internal/admin/inspect"
)

// A textLog prints a log as a table.
type textLog struct {
	out   *tabwriter.Writer
	lines int
}

func (l *textLog) entry(e inspect.Entry) error {
	const page = 200 // lines that are held, to align their columns
	if l.lines == 0 {
		fmt.Fprintln(l.out, "TIME\tCOMMIT\tACTOR\tWHERE\tWHAT")
	}
	commits := strconv.FormatUint(e.Commit, 10)
	if e.FirstCommit != e.Commit {
		commits = fmt.Sprintf("%d-%s", e.FirstCommit, commits)
	}
	fmt.Fprintf(l.out, "%s\t%s\t%s\t%s\t%s\n", localTime(e.Time), commits, actorLabel(e.Actor), placeOf(e), describeEntry(e))
	if l.lines++; l.lines%page == 0 {
		return l.flush()
	}
	return nil
}

func (l *textLog) end(actors []actorSummary, more bool) error {
	if len(actors) == 0 {
		fmt.Fprintln(l.out, "No edits match.")
		return nil
	}
	if l.lines > 0 {
		fmt.Fprintln(l.out)
	}
	fmt.Fprintln(l.out, "ACTOR\tEDITS\tFIRST\tLAST")
	for _, a := range actors {
		fmt.Fprintf(l.out, "%s\t%s\t%s\t%s\n", actorLabel(a.Actor), grouped(a.Edits), localTime(a.FirstTime), localTime(a.Time))
	}
	if more {
		fmt.Fprintln(l.out, "\n--limit left older edits out, of the summary too.")
	}
	return nil
}

func (l *textLog) flush() error { return l.out.Flush() }

// actorLabel quotes a name that could be taken for another, or for no actor.
func actorLabel(name string) string {
	switch {
	case name == "":
		return "(anonymous)"
	case strings.ContainsAny(name, ` "(`):
		return strconv.Quote(name)
	}
	return printable(name)
}

func placeOf(e inspect.Entry) string {
	switch {
	case e.Record != nil:
		return "record"
	case e.From == e.To:
		return coordinates(e.From)
	}
	return coordinates(e.From) + " to " + coordinates(e.To)
}

func describeEntry(e inspect.Entry) string {
	const mostBlocks = 3
	var parts []string
	rest := e.Edits
	for _, c := range e.Blocks[:min(len(e.Blocks), mostBlocks)] {
		part := describeBlocks(c)
		if rest -= c.Count; c.Count < e.Edits {
			part = grouped(c.Count) + " " + part
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 && rest > 0 {
		parts = append(parts, grouped(rest)+" more")
	}
	for _, c := range e.Components {
		parts = append(parts, "component "+describeValue(c))
	}
	if e.Record != nil {
		parts = append(parts, describeValue(*e.Record))
	}
	text := strings.Join(parts, ", ")
	if e.Edits > 1 {
		text = counted(e.Edits, "edit") + ": " + text
	}
	if e.Undo {
		text = "undo, " + text
	}
	return text
}

func describeBlocks(c inspect.BlockChange) string {
	name := func(b inspect.Block) string {
		if b.Name == "" {
			return blockLabel(b.ID, "")
		}
		return printable(b.Name)
	}
	switch {
	case c.Before == nil:
		return "(damaged) -> " + name(c.After)
	case *c.Before == c.After:
		return name(c.After) + " changed"
	}
	return name(*c.Before) + " -> " + name(c.After)
}

func describeValue(c inspect.ValueChange) string {
	if c.Before == nil || c.After == nil {
		return printable(c.Name)
	}
	short := func(value []byte) string {
		const longest = 60
		if runes := []rune(string(value)); len(runes) > longest {
			return printable(string(runes[:longest]) + "...")
		}
		return printable(string(value))
	}
	return fmt.Sprintf("%s: %s -> %s", printable(c.Name), short(c.Before), short(c.After))
}
