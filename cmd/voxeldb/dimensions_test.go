package main

import (
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

const netherEdits = `{"dimension":"nether","at":[1,2,3],"block":"stone","components":{"sign":"hot"}}
{"dimension":"nether","from":[100,0,0],"to":[101,0,0],"block":"grass"}
`

// sampleWithNether is [sample] with a wrapped dimension that has three blocks in two chunks.
func sampleWithNether(t *testing.T) {
	t.Helper()
	sample(t)
	write(t, "nether.jsonl", netherEdits)
	succeed(t, "dimensions world.db add nether --size 256 --height 0:128")
	succeed(t, "apply world.db nether.jsonl")
}

func TestDimensionsAreListedAddedRenamedAndDropped(t *testing.T) {
	sample(t)
	printsJSON(t, "info world.db", `{"formatVersion":1}`)
	before := succeed(t, "digest world.db")
	printsJSON(t, "dimensions world.db add end --size 256 --height 0:9", `{"action":"add","name":"end","commit":2}`)
	succeed(t, "poke world.db --at -1,2,3 --block stone --dimension end")
	printsJSON(t, "dimensions world.db rename end void", `{"action":"rename","name":"end","to":"void"}`)
	for _, line := range []string{"dimensions world.db", "info world.db"} {
		prints(t, line, `"" (main) 4 -32,0,-32 to 31,31,31`, "void 1 224,0,0 to 255,8,31")
		prints(t, line+" --json", `"name": "void", "shape": { "sizeX": 256, "sizeZ": 256, "minY": 0, "maxY": 9 }, "chunks": 1`)
	}
	for line, want := range map[string]string{
		"dimensions world.db add void":         "already exists",
		"dimensions world.db drop void":        "has 1 chunk; add --force",
		"dimensions world.db rename end other": `the world has ["" "void"]`,
	} {
		refuse(t.Context(), t, line, nil, exitFailed, want)
	}
	prints(t, "dimensions world.db drop void --force", `Dropped dimension "void"`)
	st.Equal(t, "digest", succeed(t, "digest world.db"), before)
}

func TestWrongUsageOfDimensionsIsRefused(t *testing.T) {
	sampleWithNether(t)
	for line, want := range map[string]string{
		"dimensions world.db nether":                       "add, rename or drop",
		"dimensions world.db rename nether":                "missing NEW",
		"dimensions world.db add end 256":                  `unexpected argument "256"`,
		"dimensions world.db rename nether end --size 256": "go with add",
		"dimensions world.db add nether --force":           "goes with drop",
		"migrate world.db --dimension nether":              "goes with",
		"migrate world.db --dimension nether --remap 1=9":  "all dimensions share",
		"restore a.vxb --check --source-dimension nether":  "goes with --into",
		"restore a.vxb -o new.db --dimension nether":       "goes with --into",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}

func TestAnUnknownDimensionIsAnErrorThatListsTheKnownOnes(t *testing.T) {
	sampleWithNether(t)
	succeed(t, "backup world.db -o full.vxb")
	const box = " --from 0,0,0 --to 1,1,1"
	for _, line := range []string{
		"peek world.db --at 0,0,0", "poke world.db --at 0,0,0 --block 1", "fill world.db --block 1" + box, "apply world.db edits.jsonl",
		"blocks world.db", "render world.db -o new.png", "export world.db new.json --format hytopia", "trim world.db" + box,
		"migrate world.db --translate 1,1,1", "restore full.vxb --into world.db" + box,
	} {
		refuse(t.Context(), t, line+" --dimension Nether", nil, exitFailed, `unknown dimension "Nether"; the world has ["" "nether"]`)
	}
}

func TestCommandsActOnTheDimensionThatTheyAreGiven(t *testing.T) {
	sampleWithNether(t)
	const nether = " --dimension nether"
	printsJSON(t, "peek world.db --at 257,2,3"+nether, `{"at":[1,2,3],"name":"stone","components":{"sign":"hot"}}`)
	printsJSON(t, "peek world.db --at 1,2,3", `{"name":"air"}`)
	printsJSON(t, "blocks world.db", `{"blocks":37,"components":2}`)
	printsJSON(t, "blocks world.db"+nether, `{"blocks":3,"components":1}`)
	printsJSON(t, "render world.db -o map.png"+nether, `{"from":[1,0],"to":[101,3]}`)
	for _, format := range []string{"hytopia", "chunkstories"} {
		prints(t, "export world.db nether."+format+" --format "+format+nether, "3 blocks", `the other dimensions, which each take an export of their own: ""`)
		prints(t, "export world.db main."+format+" --format "+format, "34 blocks", `of their own: "nether"`)
	}
	succeed(t, "fill world.db --from 2,100,3 --to 3,100,3 --block stone"+nether)
	printsJSON(t, "blocks world.db"+nether, `{"blocks":5}`)
	succeed(t, "trim world.db --from 0,0,0 --to 9,9,9"+nether)
	succeed(t, "migrate world.db --translate 0,200,0 --height 0:256 --drop-component sign"+nether)
	succeed(t, "migrate world.db --merge stone=grass")
	printsJSON(t, "peek world.db --at 257,202,3"+nether, `{"name":"grass","components":{}}`)
	printsJSON(t, "blocks world.db"+nether, `{"blocks":1}`)
	printsJSON(t, "blocks world.db --dimension=", `{"blocks":34,"components":1}`)
}

func TestABoxIsRestoredFromTheDimensionOfTheSameNameUnlessAnotherIsNamed(t *testing.T) {
	sampleWithNether(t)
	succeed(t, "backup world.db -o full.vxb")
	const restore, peek = "restore full.vxb --into world.db --from 0,0,0 --to 9,9,9 --dimension ", "peek world.db --at 1,2,3 --dimension "
	succeed(t, "poke world.db --at 1,2,3 --block 9 --dimension nether")
	succeed(t, restore+"nether")
	printsJSON(t, peek+"nether", `{"name":"stone","components":{"sign":"hot"}}`)
	succeed(t, "dimensions world.db rename nether hell")
	refuse(t.Context(), t, restore+"hell", nil, exitFailed, `the backup has ["" "nether"]`)
	succeed(t, restore+"hell --source-dimension=")
	printsJSON(t, peek+"hell", `{"name":"air"}`)
	succeed(t, restore+"hell --source-dimension nether")
	printsJSON(t, peek+"hell", `{"name":"stone"}`)
}

func TestABatchIsAtomicOverDimensions(t *testing.T) {
	sampleWithNether(t)
	const good = `{"at":[7,7,7],"block":5}` + "\n" + `{"dimension":"","at":[7,7,7],"block":6}` + "\n" + `{"at":[8,7,7],"block":5}` + "\n"
	for bad, want := range map[string]string{
		`{"dimension":"end","at":[0,0,0],"block":1}`:     `line 4: world.db: unknown dimension "end"`,
		`{"dimension":-1,"at":[0,0,0],"block":1}`:        "must be a name",
		`{"dimension":"nether","record":"a","value":1}`:  "all dimensions share",
		`{"dimension":"nether","at":[0,-1,0],"block":1}`: "outside the world",
	} {
		refuse(t.Context(), t, "apply world.db - --dimension nether", strings.NewReader(good+bad), exitFailed, want)
	}
	write(t, "good.jsonl", good)
	succeed(t, "apply world.db good.jsonl --dimension nether")
	printsJSON(t, "peek world.db --at 7,7,7", `{"id":6}`)
	printsJSON(t, "peek world.db --at 7,7,7 --dimension nether", `{"id":5}`)
	printsJSON(t, "peek world.db --at 8,7,7 --dimension nether", `{"id":5}`)
}

func TestDiffMatchesDimensionsByName(t *testing.T) {
	sampleWithNether(t)
	succeed(t, "dimensions world.db add end")
	succeed(t, "migrate world.db --drop-records none -o other.db") // which swaps the numbers of the two
	printsJSON(t, "diff world.db other.db", `{"equal":true}`)
	succeed(t, "poke other.db --at 1,2,3 --block grass --dimension nether")
	prints(t, "diff world.db other.db", `Cells: 1 difference in "nether" 1,2,3 stone (id 1) -> grass (id 2)`, `in "nether" 1,2,3 sign "hot" -> (none)`)
	succeed(t, "dimensions other.db drop end")
	printsJSON(t, "diff world.db other.db --limit 0", `{"shape":{"count":1,"first":[]}}`)
	succeed(t, "dimensions other.db rename nether hell")
	printsJSON(t, "diff world.db other.db --limit 0", `{"shape":{"count":3,"first":[]},"chunks":{"count":4,"first":[]},"cells":{"count":6,"first":[]}}`)
}

func TestADimensionsNameNeverReachesATerminalAsControlCodes(t *testing.T) {
	sample(t)
	const name = "red\x1b[31m\u009b\x7f"
	succeed(t, "backup world.db -o before.db")
	for _, line := range []string{
		"dimensions world.db add NAME", "dimensions world.db add NAME", "poke world.db --at 0,0,0 --block 1 --dimension NAME",
		"dimensions world.db", "dimensions world.db --json", "info world.db", "info world.db --json",
		"diff before.db world.db", "diff before.db world.db --json", "peek world.db --at 0,0,0 --dimension other",
		"export world.db a.json --format hytopia", "export world.db b.json --format hytopia --dimension NAME",
		"trim world.db --from 99,0,0 --to 99,0,0 --dimension NAME", "dimensions world.db drop NAME",
		"dimensions world.db rename NAME NAME2", "dimensions world.db drop NAME2 --force",
	} {
		_, stdout, stderr := invoke(t.Context(), strings.ReplaceAll(line, "NAME", name), nil)
		if printed := stdout + stderr; strings.ContainsAny(printed, "\x1b\u009b\x7f") || !strings.Contains(printed, "[31m") && !strings.HasPrefix(line, "poke") {
			t.Errorf("%s printed %q", line, printed)
		}
	}
}
