package main

import (
	"bytes"
	"maps"
	"os"
	"strings"
	"testing"
)

func TestVerifyAndSalvageOfASoundWorld(t *testing.T) {
	sample(t)
	prints(t, "verify world.db", "No damage. Commit 1 has 4 chunks, 1 component, 1 record and 3 block types.")
	printsJSON(t, "verify world.db", `{"commit":1,"chunks":4,"damage":[],"damageTotal":0}`)
	prints(t, "salvage world.db -o saved.db", "Saved 4 chunks", "Nothing was lost.")
	refuse(t.Context(), t, "salvage world.db -o saved.db", nil, exitFailed, "--force")
	refuse(t.Context(), t, "salvage world.db -o world.db --force", nil, exitFailed, "being read")
	refuse(t.Context(), t, "verify map.json", nil, exitFailed, "not a voxeldb world")
	printsJSON(t, "salvage world.db -o saved.db --force", `{"output":"saved.db","records":1,"losses":[]}`)
}

func TestVerifyFailsOnDamageAndSalvageListsTheLoss(t *testing.T) {
	sample(t)
	file, err := os.ReadFile("world.db")
	if err != nil {
		t.Fatal(err)
	}
	write(t, "world.db", string(bytes.ReplaceAll(file, []byte("\x93\x00\x01\x00"), []byte("\x93\x00\x02\x00"))))
	before := folder(t)
	for line, want := range map[string]string{
		"verify world.db":        `record "spawn": damaged: checksum mismatch`,
		"verify world.db --json": `"key": "spawn"`,
	} {
		code, stdout, stderr := invoke(t.Context(), line, nil)
		if code != exitFailed || !strings.Contains(stdout, want) || !strings.Contains(stderr, "voxeldb salvage") {
			t.Errorf("%s: exit %d, printing %q and %q", line, code, stdout, stderr)
		}
	}
	if !maps.Equal(folder(t), before) {
		t.Error("verify changed a file")
	}
	prints(t, "salvage world.db -o saved.db", `record "spawn": lost`, "Saved 4 chunks, 1 component, 0 records")
	prints(t, "verify saved.db", "No damage.")
}
