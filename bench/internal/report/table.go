package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Columns names the series that have a column of their own. All others share one.
type Columns struct {
	Subject string // the heading over each row's subject
	// Peers have a column only if they are in some row.
	Peers []string
	// Baseline, if it is set, is a series that no subject should be worse than.
	Baseline string
}

// Table returns the rows as Markdown, and then their methods.
func Table(rows []Row, c Columns) string {
	var b strings.Builder
	line := func(cells []string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	named := slices.DeleteFunc(slices.Clone(c.Peers), func(peer string) bool {
		return !slices.ContainsFunc(rows, func(r Row) bool { _, found := Find(r.Series, peer); return found })
	})
	last := []string{"Other", "Ratio", "Target", "Result"}
	if c.Baseline != "" {
		named, last = append([]string{c.Baseline}, named...), append(last, "Cost against the "+c.Baseline)
	}
	head := slices.Concat([]string{"Row", "Workload", c.Subject}, named, last)
	line(head)
	line(slices.Repeat([]string{"---"}, len(head)))
	for _, r := range rows {
		cells := slices.Concat([]string{"`" + r.Name + "`", r.Title}, r.figures(named), r.outcome())
		if c.Baseline != "" {
			cells = append(cells, r.against(c.Baseline))
		}
		line(cells)
	}
	b.WriteString("\nFigures are costs, so less is better: the median of the rounds, with the least and the most.\n\n")
	for _, r := range rows {
		fmt.Fprintf(&b, "- `%s`: %s\n", r.Name, r.Method)
	}
	return b.String()
}

func (r Row) figures(named []string) []string {
	cells := make([]string, 1+len(named))
	var others []string
	for _, s := range r.Series {
		if column := 1 + slices.Index(named, s.Name); s.Name == r.Subject || column > 0 {
			cells[column] = r.Unit.spread(s)
		} else {
			others = append(others, s.Name+": "+r.Unit.spread(s))
		}
	}
	return append(cells, strings.Join(others, "; "))
}

// outcome returns the cells for the ratio, the target and the result.
func (r Row) outcome() []string {
	ratio, target := "", fmt.Sprintf("≤ %g×", r.Target.bound)
	if r.Target.speedup {
		target = fmt.Sprintf("≥ %g×", r.Target.bound)
	}
	v, ok := r.judge()
	if r.Target == NoTarget {
		target = ""
	}
	switch {
	case !ok:
		return []string{"", target, "not compared: " + cmp.Or(r.Missing, "a contestant was left out")}
	case v.rival == "":
		_, suffix := r.Unit.scale(1)
		target = fmt.Sprintf("≤ %g%s", r.Target.bound, suffix)
	case r.Target.speedup:
		ratio = fmt.Sprintf("%s× as fast as %s", digits(v.ratio), v.rival)
	default:
		ratio = fmt.Sprintf("%s× %s", digits(v.ratio), v.rival)
	}
	if r.Target == NoTarget {
		return []string{ratio, "", ""}
	}
	if v.met {
		return []string{ratio, target, "met"}
	}
	return []string{ratio, target, "**missed**"}
}

// against returns the cell that says whether the subject is worse than a baseline.
func (r Row) against(baseline string) string {
	subject, ran := Find(r.Series, r.Subject)
	old, found := Find(r.Series, baseline)
	if !ran || !found {
		return ""
	}
	ratio := ""
	if old.Median() > 0 {
		ratio = digits(subject.Median()/old.Median()) + "×, "
	}
	switch {
	case subject.Median() <= old.Median():
		return ratio + "no worse"
	case slices.Min(subject.Samples) <= slices.Max(old.Samples):
		return ratio + "**worse**, but the rounds overlap"
	}
	return ratio + "**worse**"
}
