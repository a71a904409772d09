package main

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/bench/internal/workload"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// smoke returns the table of a smoke run, and checks that it leaves only a chart.
func smoke(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	chart := filepath.Join(dir, "chart.svg")
	var table strings.Builder
	if err := run(t.Context(), append(args, "-smoke", "-dir", dir, "-chart", chart), &table, t.Output()); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal(read(t, chart), new(struct{})); err != nil {
		t.Errorf("the chart: %v", err)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
	return table.String()
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryWorkloadGivesRightResults(t *testing.T) {
	t.Setenv("VOXELDB_POSTGRES", "")
	table := smoke(t)
	for _, name := range workload.Names() {
		if !strings.Contains(table, "| `"+name) {
			t.Errorf("no row for %s in\n%s", name, table)
		}
	}
	if got := strings.Count(table, "not compared: needs `-anvil`"); got != 2 {
		t.Errorf("%d rows ask for Anvil files, want 2", got)
	}
	if got := strings.Count(table, "not compared: needs `./with-release.sh`"); got != 4 {
		t.Errorf("%d rows ask for the release, want 4", got)
	}
	if got := strings.Count(table, "not compared: needs PostgreSQL"); got != 5 {
		t.Errorf("%d rows ask for a server, want 5", got)
	}
}

func TestPostgresGivesRightResultsInFewRoundTrips(t *testing.T) {
	t.Setenv("VOXELDB_POSTGRES", pgtest.URL(t))
	var out strings.Builder
	if err := run(t.Context(), []string{"-smoke", "-only", "postgres", "-dir", t.TempDir(), "-chart", ""}, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	table := out.String()
	if strings.Contains(table, "not compared") {
		t.Errorf("a row lacks a contestant:\n%s", table)
	}
	for _, row := range []string{"cold/open", "cold/hold", "cached/batch", "cached/peek", "cached/update", "worlds"} {
		if !regexp.MustCompile("(?m)^. `postgres/" + row + "` .* met .$").MatchString(table) {
			t.Errorf("%s has not met its target in\n%s", row, table)
		}
	}
}

func TestOneContestantRunsAlone(t *testing.T) {
	var table strings.Builder
	if err := run(t.Context(), []string{"-smoke", "-contestants", "voxeldb-wal", "-dir", t.TempDir(), "-chart", ""}, &table, io.Discard); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(table.String(), "| voxeldb | Other |") {
		t.Errorf("a peer has a column in\n%s", &table)
	}
	for line := range strings.Lines(table.String()) {
		if cells := strings.Split(line, " | "); strings.HasPrefix(line, "| `") {
			if measured := cells[2] != ""; measured != strings.HasSuffix(cells[0], "/wal`") {
				t.Errorf("the wrong contestants ran in %s", line)
			}
		}
	}
}

func TestGivenWorldIsOnlyRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "given.db")
	shape := schema.Shape{SizeX: 256, SizeZ: 256, MinY: -5, MaxY: 20}
	err := store.Build(t.Context(), path, shape, nil, func(w *store.World) error {
		return w.Update(func(tx *store.Tx) error {
			return tx.Fill(voxel.Span(voxel.At(-9, -5, 0), voxel.At(9, 3, 9)), voxel.Block(7))
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	before := read(t, path)
	smoke(t, "-world", path, "-only", "nearby,scale")
	if !bytes.Equal(before, read(t, path)) {
		t.Error("the file changed")
	}
}

func TestOriginalFilesAreCompared(t *testing.T) {
	worlds := os.Getenv("VOXELDB_WORLDS")
	if worlds == "" {
		t.Skip("VOXELDB_WORLDS is not set")
	}
	table := smoke(t, "-only", "load,size",
		"-anvil", filepath.Join(worlds, "anvil", "overworld-1.18"), "-chunkstories", filepath.Join(worlds, "chunkstories", "xolioz"))
	if strings.Contains(table, "not compared") {
		t.Errorf("a row lacks its peer:\n%s", table)
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for _, args := range [][]string{
		{"-only", "nothing"}, {"-contestants", "nobody"}, {"-contestants", "release"}, {"-rounds", "0"}, {"-long-rounds", "0"},
		{"-world", missing}, {"-anvil", missing}, {"stray"},
	} {
		if run(t.Context(), args, io.Discard, io.Discard) == nil {
			t.Errorf("%q was accepted", args)
		}
	}
}
