package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestAWorldIsPlayedAndContinuedWithNothingLost(t *testing.T) {
	c := config{path: filepath.Join(t.TempDir(), "world.db"), players: 4, cacheMiB: 1, duration: 300 * time.Millisecond, grief: 150 * time.Millisecond}
	want := regexp.MustCompile(`(?s)live heap.*\n +\d+s \|.*\nundid [1-9]\d* edits.*\n +\d+s \|.*\n[1-9]\d+ chunks generated; all \d+ blocks dug are with players`)
	for range 2 {
		var out strings.Builder
		if err := run(c, &out); err != nil || !want.MatchString(out.String()) {
			t.Fatalf("%v, after printing:\n%s", err, &out)
		}
	}
}
