package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Table returns the rows as Markdown, and then their methods. The subject and
// each of the peers have a column, and all other series share one.
func Table(rows []Row, subject string, peers []string) string {
	var b strings.Builder
	line := func(cells []string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	head := slices.Concat([]string{"Row", "Workload", subject}, peers, []string{"Other", "Ratio", "Target", "Result"})
	line(head)
	line(slices.Repeat([]string{"---"}, len(head)))
	for _, r := range rows {
		line(slices.Concat([]string{"`" + r.Name + "`", r.Title}, r.figures(peers), r.outcome()))
	}
	b.WriteString("\nFigures are costs, so less is better: the median of the rounds, with the least and the most.\n\n")
	for _, r := range rows {
		fmt.Fprintf(&b, "- `%s`: %s\n", r.Name, r.Method)
	}
	return b.String()
}

func (r Row) figures(peers []string) []string {
	cells := make([]string, 1+len(peers))
	var others []string
	for i, s := range r.Series {
		if column := 1 + slices.Index(peers, s.Name); i == 0 || column > 0 {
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
	switch {
	case !ok:
		return []string{"", target, "not compared: " + cmp.Or(r.Missing, "peers left out")}
	case v.rival == "":
		_, suffix := r.Unit.scale(1)
		target = fmt.Sprintf("≤ %g%s", r.Target.bound, suffix)
	case r.Target.speedup:
		ratio = fmt.Sprintf("%s× as fast as %s", digits(v.ratio), v.rival)
	default:
		ratio = fmt.Sprintf("%s× %s", digits(v.ratio), v.rival)
	}
	if v.met {
		return []string{ratio, target, "met"}
	}
	return []string{ratio, target, "**missed**"}
}
