package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/migrate"
)

func TestMigrateWithoutStepsListsMigrationsAsInfoDoes(t *testing.T) {
	sample(t)
	printsJSON(t, "migrate world.db", `{"rewritten":false,"migrations":[]}`)
	printsJSON(t, "info world.db", `{"migrations":[]}`)
	st.Check(t, st.Err(migrate.Apply(t.Context(), "world.db", nil, migrate.Migration{Name: "zinc"}, migrate.Migration{Name: "alloys"})))
	prints(t, "migrate world.db -o new.db", "Wrote new.db", "2 migrations")
	succeed(t, "diff world.db new.db --exit-code")
	prints(t, "migrate world.db", "world.db needs no upgrade, so nothing was written", "2 migrations. 1 zinc 2 alloys")
	prints(t, "info world.db", "Migration zinc Migration alloys")
	printsJSON(t, "migrate world.db", `{"migrations":["zinc","alloys"]}`)
}

func TestMigrateChangesBlocksByNameOrID(t *testing.T) {
	sample(t)
	write(t, "more.jsonl", `{"define":"log[axis=x,lit=no]","id":20}
{"define":"log[axis=y,lit=no]","id":21}
{"define":"e=mc2","id":22}
{"at":[9,9,9],"block":20}`)
	succeed(t, "apply world.db more.jsonl")
	for flags, want := range map[string]string{
		"--rename stone=rock[a=b,c=d] --rename 2=turf":  "32 2 turf 1 1 rock[a=b,c=d]",
		"--rename stone=rock --merge rock=grass":        "33 2 grass",
		"--merge log[axis=x,lit=no]=log[axis=y,lit=no]": "1 21 log[axis=y,lit=no]",
		"--merge 300=e=mc2 --rename e=mc2=energy":       "1 22 energy",
		"--merge stone=grass --merge grass=unused":      "33 3 unused",
		"--merge grass=unused --merge stone=grass":      "33 3 unused",
		"--remap stone=grass --remap 2=1":               "32 1 grass 1 2 stone",
		"--remap grass=500 --merge 300=air":             "32 500 grass 1 1 stone 1 20 log[axis=x,lit=no] 34 blocks",
	} {
		succeed(t, "migrate world.db -o new.db --force "+flags)
		prints(t, "blocks new.db", want)
	}
	succeed(t, "migrate world.db --surface stone=false --surface log[axis=x,lit=no]=false --drop-component sign --drop-records sp")
	printsJSON(t, "peek world.db --at -5,3,2", `{"name":"stone","components":{},"surface":{"y":0,"id":300,"name":""}}`)
	printsJSON(t, "peek world.db --at 9,9,9", `{"id":20,"surface":null}`)
	printsJSON(t, "info world.db", `{"records":0}`)
}

func TestSurfaceTakesANameWithoutPropertiesForAllOfItsStates(t *testing.T) {
	sample(t)
	names := []string{"log[axis=x]", "log[axis=y]", "log", "logs[axis=x]", "lamp[lit=no]", "lamp[lit=yes]"}
	var lines string
	for i, name := range names {
		lines += fmt.Sprintf("{\"define\":%q,\"id\":%d}\n{\"at\":[%[2]d,9,9],\"block\":%[2]d}\n", name, 20+i)
	}
	write(t, "more.jsonl", lines)
	succeed(t, "apply world.db more.jsonl")
	for flags, hidden := range map[string][]string{
		"--surface log=false":                              names[:3],
		"--surface lamp=false":                             names[4:],
		"--surface 22=false":                               {"log"},
		"--surface lamp=false --surface lamp[lit=no]=true": {"lamp[lit=yes]"},
		"--rename lamp[lit=no]=bulb --surface lamp=false":  names[4:],
		"--rename lamp[lit=no]=x[a=b] --surface x=false":   {"lamp[lit=no]"},
	} {
		succeed(t, "migrate world.db -o new.db --force "+flags)
		for i, name := range names {
			peeked := succeed(t, fmt.Sprintf("peek new.db --at %d,9,9", 20+i))
			if strings.Contains(peeked, "at y 9") == slices.Contains(hidden, name) {
				t.Errorf("after %s, %s has\n%s", flags, name, peeked)
			}
		}
	}
	refuse(t.Context(), t, "migrate world.db --surface lam=false", nil, exitFailed, "did you mean")
}

func TestMigrateKeepsTheAxesThatItIsNotGiven(t *testing.T) {
	sample(t)
	for _, step := range [][2]string{
		{"--size 512x256", `{"sizeX":512,"sizeZ":256,"minY":-64,"maxY":64}`},
		{"--height unbounded", `{"sizeX":512,"sizeZ":256,"minY":0,"maxY":0}`},
		{"--size tiny --from -256,0,-128 --to 255,63,127", `{"sizeX":1024,"sizeZ":1024,"minY":0,"maxY":1024}`},
		{"--size unbounded --from -99,0,-99 --to 99,99,99 --translate -1,7,3", `{"sizeX":0,"sizeZ":0,"minY":0,"maxY":1024}`},
	} {
		succeed(t, "migrate world.db --discard-original "+step[0])
		printsJSON(t, "info world.db", `{"shape":`+step[1]+`}`)
	}
	printsJSON(t, "peek world.db --at -6,10,5", `{"name":"stone","components":{"sign":{"text":"hi"}}}`)

	refuse(t.Context(), t, "migrate world.db --height 0:8", nil, exitFailed, "outside the new shape, blocks: 1, components: 1")
	prints(t, "migrate world.db --height 0:8 --allow-loss", "outside the new shape: 1 block and 1 component", "Content: 33 blocks")
}

func TestRewritesKeepTheOriginalOnlyWhenContentChanges(t *testing.T) {
	const box = " --from 0,0,0 --to 9,9,9"
	sample(t)
	original, before := digestOf(t, "world.db"), folder(t)
	for _, line := range []string{"compact world.db", "trim world.db" + box, "migrate world.db --remap 1=9"} {
		prints(t, line+" --dry-run", "Would write world.db", "nothing was changed")
		printsJSON(t, line+" --dry-run -o new.db", `{"output":"new.db","dryRun":true,"original":""}`)
	}
	if diff := cmp.Diff(before, folder(t)); diff != "" {
		t.Errorf("dry runs changed files:\n%s", diff)
	}
	printsJSON(t, "compact world.db", `{"original":"","content":{"chunks":4,"blocks":34,"components":1,"records":1}}`)
	printsJSON(t, "trim world.db -o small.db"+box, `{"original":"","content":{"chunks":1,"blocks":8,"components":0,"records":1}}`)
	st.Equal(t, "digest", digestOf(t, "world.db"), original)

	prints(t, "trim world.db"+box, "3 whole chunks", "world.db.1.bak; its", "not returned until you delete it", "must be a full one")
	st.Equal(t, "digest of the original", digestOf(t, "world.db.1.bak"), original)
	st.Equal(t, "digest", digestOf(t, "world.db"), digestOf(t, "small.db"))
	printsJSON(t, "trim world.db --discard-original"+box, `{"original":""}`)
	st.WantErr(t, st.Err(os.Stat("world.db.2.bak")), os.ErrNotExist)
}

func TestRewritesThatMakeNoSenseTouchNothing(t *testing.T) {
	sample(t)
	write(t, "names.jsonl", `{"define":"stone=grass"}`)
	succeed(t, "apply world.db names.jsonl")
	for line, want := range map[string]string{
		"migrate W --rename ston=rock":              `did you mean "stone"`,
		"migrate W --rename stone=grass":            "merge the two instead",
		"migrate W --rename stone=grass=x":          `could start with "stone" or with "stone=grass"`,
		"migrate W --rename 300=x":                  "id 300 has no name",
		"migrate W --merge log[axis=y]":             "expected two blocks",
		"migrate W --remap 1=70000":                 "0 to 65535",
		"migrate W --remap 1=8 --remap stone=9":     "already remapped to 8",
		"migrate W --remap air=1":                   "air cannot be remapped",
		"migrate W --translate 0,99,0":              "--allow-loss",
		"trim W --from 0,100,0 --to 1,101,1":        "nothing would be left",
		"compact W -o map.json":                     "--force",
		"compact W -o ./world.db --force":           "is being read",
		"compact W -o missing/new.db":               "missing/new.db",
		"trim W --from 0,0,0 --to 1,1,1 --output -": "standard output",
	} {
		refuse(t.Context(), t, strings.Replace(line, "W", "world.db", 1), nil, exitFailed, want)
	}
	for line, want := range map[string]string{
		"migrate W --rename stone":     "= between them",
		"migrate W --merge stone=":     "= between them",
		"migrate W --surface stone=no": "NAME=true or NAME=false",
		"migrate W --drop-records=":    "empty",
		"migrate W --size 100":         "multiple of 256",
		"migrate W --from 0,0,0":       "missing [to]",
		"migrate W --allow-loss":       "goes with",
		"trim W":                       "not set",
		"compact W --discard-original": "unknown flag",
	} {
		refuse(t.Context(), t, line, nil, exitUsage, want)
	}
}
