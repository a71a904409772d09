package main

import (
	"strings"
	"testing"
)

func TestANameWithSpacesAroundItIsQuoted(t *testing.T) {
	sample(t)
	succeed(t, "backup world.db -o before.db")
	write(t, "more.jsonl", `{"record":" spawn ","value":1}`+"\n"+`{"record":"old spawn","value":2}`)
	succeed(t, "apply world.db more.jsonl")
	if got := succeed(t, "diff before.db world.db"); !strings.Contains(got, `" spawn "`) || !strings.Contains(got, "  old spawn ") {
		t.Error(got)
	}
}
