// Package release holds the tests of what a release promises: its API, the
// direction of its imports, its dependencies and the code in its documentation.
package release

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "rewrite the recorded API and command line")

const howToRecord = `Run:

	go test ./internal/test/release ./cmd/voxeldb -run Recorded -record

That is allowed for additions, which are then supported for ever. A line that has
been in a release must stay: put it back, and add the new form beside it.`

// Compare fails unless the file at path has the same lines, in any order. With
// the -record flag it writes the file instead.
func Compare(t testing.TB, path string, lines []string) {
	t.Helper()
	lines = slices.Sorted(slices.Values(lines))
	if *record {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	differences := slices.Concat(missing("removed or changed: ", recorded, lines), missing("not recorded: ", lines, recorded))
	if len(differences) > 0 {
		t.Errorf("%s differs:\n%s\n\n%s", path, strings.Join(differences, "\n"), howToRecord)
	}
}

// missing returns, each with a label, the lines that others lacks.
func missing(label string, lines, others []string) (labelled []string) {
	for _, line := range lines {
		if !slices.Contains(others, line) {
			labelled = append(labelled, label+line)
		}
	}
	return labelled
}
