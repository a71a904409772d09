package report

import (
	"strings"
	"testing"
)

func TestRowsAreJudgedAgainstTheBestRival(t *testing.T) {
	series := []Series{{"ours", []float64{2, 9, 1}}, {"slow", []float64{8}}, {"fast", []float64{1}}}
	for _, c := range []struct {
		row  Row
		want string
	}{
		{Row{Rivals: []string{"slow"}, Target: Faster(4)}, "| 4.00× as fast as slow | ≥ 4× | met |"},
		{Row{Rivals: []string{"slow", "fast"}, Target: Faster(1)}, "| 0.500× as fast as fast | ≥ 1× | **missed** |"},
		{Row{Rivals: []string{"fast"}, Target: AtMost(1.5)}, "| 2.00× fast | ≤ 1.5× | **missed** |"},
		{Row{Target: AtMost(2)}, "| 2.00 s (1.00–9.00) | 8.00 s | fast: 1.00 s |  | ≤ 2 s | met |"},
		{Row{Rivals: []string{"slow"}, Target: NoTarget}, "| 4.00× as fast as slow |  |  |"},
		{Row{Rivals: []string{"absent"}, Missing: "no files"}, "| not compared: no files |"},
	} {
		c.row.Subject, c.row.Series = "ours", series
		if got := Table([]Row{c.row}, Columns{Peers: []string{"slow"}}); !strings.Contains(got, c.want) {
			t.Errorf("no %q in\n%s", c.want, got)
		}
	}
}

func TestSubjectIsComparedWithTheBaseline(t *testing.T) {
	for want, samples := range map[string][]float64{
		"| 0.500×, no worse |":                         {1},
		"| 1.50×, **worse** |":                         {3},
		"| 1.50×, **worse**, but the rounds overlap |": {2, 3, 4},
	} {
		row := Row{Subject: "new", Series: []Series{{"old", []float64{2}}, {"new", samples}}}
		if got := Table([]Row{row}, Columns{Baseline: "old"}); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestChartShowsLosses(t *testing.T) {
	loss := Row{
		Series:  []Series{{"ours", []float64{3}}, {"theirs", []float64{1}}},
		Subject: "ours", Rivals: []string{"theirs"}, Target: Faster(1), Headline: true,
	}
	if got := Chart([]Row{loss}, ""); !strings.Contains(got, "3.00× slower") || !strings.Contains(got, "target missed") {
		t.Errorf("no loss in\n%s", got)
	}
}
