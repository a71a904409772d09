// Package report judges measurements against their targets, and shows them as a
// Markdown table and an SVG chart.
package report

import (
	"cmp"
	"slices"
)

// A Series is one contestant's figure in each round. Every figure is a cost:
// less is better.
type Series struct {
	Name    string
	Samples []float64
}

// Median returns the middle sample.
func (s Series) Median() float64 { return Quantile(s.Samples, 0.5) }

// Find returns the series that has a name.
func Find(series []Series, name string) (s Series, found bool) {
	if i := slices.IndexFunc(series, func(s Series) bool { return s.Name == name }); i >= 0 {
		return series[i], true
	}
	return s, false
}

// Quantile returns the value that a fraction q of the samples do not exceed.
func Quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	at := q * float64(len(sorted)-1)
	low := int(at)
	high := min(low+1, len(sorted)-1)
	return sorted[low] + (sorted[high]-sorted[low])*(at-float64(low))
}

// A Target bounds the ratio of a row.
type Target struct {
	bound   float64
	speedup bool
}

// Faster asks that the rival's cost be at least x times the subject's.
func Faster(x float64) Target { return Target{bound: x, speedup: true} }

// AtMost asks that the subject's cost be at most x times the rival's.
func AtMost(x float64) Target { return Target{bound: x} }

// NoTarget only shows how many times as fast as its rival the subject is.
var NoTarget = Target{speedup: true}

// A Row is one comparison.
type Row struct {
	Name   string
	Title  string
	Method string // what exactly is measured
	Unit   Unit
	Target Target

	// Subject names the series that is judged.
	Subject string
	// Series lacks the contestants that did not run.
	Series []Series
	// Rivals names the series of which the best is compared with the subject.
	// With none, the target bounds the subject's own figure.
	Rivals []string
	// Missing says why there is no rival, if that is known.
	Missing string
	// Headline puts the row in the chart.
	Headline bool
}

// A verdict is the outcome of a row.
type verdict struct {
	rival string // empty if the target is absolute
	ratio float64
	met   bool
}

// judge reports false if the row lacks a series that its target needs.
func (r Row) judge() (v verdict, ok bool) {
	subject, ok := Find(r.Series, r.Subject)
	if !ok {
		return v, false
	}
	v.ratio = subject.Median()
	if len(r.Rivals) > 0 {
		rivals := slices.DeleteFunc(slices.Clone(r.Series), func(s Series) bool { return !slices.Contains(r.Rivals, s.Name) })
		if len(rivals) == 0 {
			return v, false
		}
		best := slices.MinFunc(rivals, func(a, b Series) int { return cmp.Compare(a.Median(), b.Median()) })
		v.rival, v.ratio = best.Name, v.ratio/best.Median()
	}
	v.met = v.ratio <= r.Target.bound
	if r.Target.speedup {
		v.ratio = 1 / v.ratio
		v.met = v.ratio >= r.Target.bound
	}
	return v, true
}
