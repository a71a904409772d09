package main

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/pgtest"
)

func TestMain(m *testing.M) {
	if os.Getenv(nameVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestTheSecondServerGoesOnFromTheFirst(t *testing.T) {
	var out strings.Builder
	if err := demonstrate(t.Context(), pgtest.URL(t), &out); err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile(`A built up to y (\d+)\n.*killed.*\nserver B built up to y (\d+)\n`).FindStringSubmatch(out.String())
	if found == nil {
		t.Fatal(&out)
	}
	last, _ := strconv.Atoi(found[1])
	next, _ := strconv.Atoi(found[2])
	// The kill may fall between a commit and its line.
	if next != last+1 && next != last+2 {
		t.Error(&out)
	}
}
