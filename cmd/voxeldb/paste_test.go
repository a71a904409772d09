package main

import (
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
)

const copySample = "copy world.db --from -5,0,-2 --to 3,3,2 -o house.vxs"

func TestASchematicIsPastedByNameTurnedAndMirrored(t *testing.T) {
	sample(t)
	prints(t, copySample, "9×4×5")
	succeed(t, "verify house.vxs")
	succeed(t, "import map.json other.db")
	write(t, "names.jsonl", `{"define":"tnt","id":1}`)
	succeed(t, "apply other.db names.jsonl")
	for flags, stoneAt := range map[string]string{
		"--at 100,0,0":                      "100,3,4",
		"--at 200,0,0 --turn 90":            "200,3,0",
		"--at 300,0,0 --turn -90":           "304,3,8",
		"--at 400,0,0 --mirror x":           "408,3,4",
		"--at 500,0,0 --turn 90 --mirror z": "504,3,0",
	} {
		succeed(t, "paste other.db house.vxs "+flags)
		prints(t, "peek other.db --at "+stoneAt, "stone", "sign")
	}
	prints(t, "paste other.db house.vxs --at -1,1,0 --skip-air --turn 270", "5×4×9")
	prints(t, "peek other.db --at -1,2,3", "dirt")
}

func TestCopyAndPasteWorkInADimension(t *testing.T) {
	sample(t)
	w, err := store.Open("world.db", nil)
	st.Check(t, err)
	_, err = w.Dimension("nether", nil)
	st.Check(t, err)
	st.Check(t, w.Close())
	succeed(t, copySample)
	succeed(t, "paste world.db house.vxs --at 0,100,0 --dimension nether")
	succeed(t, "copy world.db --dimension nether --from 0,100,0 --to 8,103,4 -o again.vxs")
	st.Equal(t, "digest", succeed(t, "digest again.vxs"), succeed(t, "digest house.vxs"))
	refuse(t.Context(), t, "paste world.db house.vxs --at 0,0,0 --dimension end", nil, exitFailed, "nether")
}

func TestCopyAndPasteRefuseBadInput(t *testing.T) {
	sample(t)
	succeed(t, copySample)
	for line, want := range map[string]string{
		copySample: "--force",
		"copy world.db --from 0,0,0 --to 99999,9,99999 -o huge.vxs": "too large",
		"paste world.db map.json --at 0,0,0":                        "not a voxeldb schematic",
		"paste house.vxs world.db --at 0,0,0":                       "not a voxeldb schematic",
		"paste world.db missing.vxs --at 0,0,0":                     "missing.vxs",
		"paste world.db house.vxs --at 0,62,0":                      "outside the world",
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
	refuse(t.Context(), t, "paste world.db house.vxs --at 0,0,0 --turn 45", nil, exitUsage, "multiple of 90")
	refuse(t.Context(), t, "paste world.db house.vxs --at 0,0,0 --mirror y", nil, exitUsage, "x or z")
}
