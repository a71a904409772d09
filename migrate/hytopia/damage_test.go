package hytopia_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/voxeldb/voxeldb/migrate"
	"github.com/voxeldb/voxeldb/migrate/hytopia"
	"github.com/voxeldb/voxeldb/store"
)

var skipDamaged = &hytopia.Options{ImportOptions: migrate.ImportOptions{SkipDamaged: true}}

var damagedMaps = map[string]string{
	`{"blocks":{"1,2":7}}`:              `1:12: block "1,2": the key is not "x,y,z"`,
	`{"blocks":{"1,NaN,3":7}}`:          `1:12: block "1,NaN,3": coordinate "NaN" is not a number`,
	`{"blocks":{"2147483648,0,0":7}}`:   `1:12: block "2147483648,0,0": coordinate "2147483648" does not fit in 32 bits`,
	`{"blocks":{"1,2,3":7.5}}`:          `1:12: block "1,2,3": id "7.5" is not a whole number`,
	`{"blocks":{"1,2,3":65536}}`:        `1:12: block "1,2,3": id 65536 is outside 0 to 65535`,
	`{"blocks":{"1,2,3":{"i":-1}}}`:     `1:12: block "1,2,3": id -1 is outside 0 to 65535`,
	`{"blocks":{"1,2,3":"dirt"}}`:       `1:12: block "1,2,3": id "dirt" is not a number`,
	`{"blocks":{"1,2,3":null}}`:         `1:12: block "1,2,3": the id is null, not a number`,
	`{"blocks":{"1,2,3":NaN}}`:          `1:20: block "1,2,3": "NaN" is not a JSON value`,
	`{"blocks":{"1,2,3":{"r":1}}}`:      `1:12: block "1,2,3": "i" is missing`,
	`{"blockTypes":[{"name":"a"}]}`:     `1:16: block type: "id" is missing`,
	`{"blockTypes":[7]}`:                `1:16: block type: want an object, found a number`,
	"{\"blockTypes\":[\"caf\xe9\"]}":    `1:20: block type: byte 0xe9 is not UTF-8; save the file as UTF-8`,
	"{\"entities\":{\"e\":[\r\n\"é\"}}": `2:4: entity "e": invalid character '}' after array element`,
	`{"blockTypes":[],"blocks":[]}`:     `1:18: key "blocks": the value is not an object`,
	`{"blocks":{},"blocks":{}}`:         `1:14: key "blocks": the map has this key twice; merge the two`,
	`{"blocks":{"1,2,3":7,}}`:           `1:21: stray comma: JSON does not allow a comma before '}'`,
	`{"blocks":{"1,2,3":7 "1,2,4":7}}`:  `1:22: want ',' or '}', found '"'`,
	`{"blocks":{'1,2,3':7}}`:            `1:12: want a key in double quotes, found '\''`,
	`{"blocks":{"1,2,3":7// top`:        `1:21: want ',' or '}', found a comment, which JSON does not allow`,
	"{\"blocks\":{\"1,2,3:7\n}}":        `1:20: the line ends inside a string`,
	`{"blocks":{"1,2,3":}}`:             `1:20: want a value, found '}'`,
	`{"blocks":{"1,2,3":1`:              `1:21: the file ends in the middle of the JSON; it may have been cut short`,
	`{"blocks":{}}{"blocks":{}}`:        `1:14: want the end of the file, found '{'`,
}

func TestDamageStopsTheImportWithItsPlaceAndCause(t *testing.T) {
	for text, want := range damagedMaps {
		message, err := refused(t, text, nil)
		equal(t, text, message, "map.json:"+want)
		if _, ok := errors.AsType[*migrate.DamageError](err); !ok {
			t.Errorf("%s: the error is a %T", text, err)
		}
		if !strings.HasPrefix(text, `{"blocks":{"1,2,3":7`) || strings.Contains(text, "7.5") {
			message, _ := refused(t, text, skipDamaged)
			if !strings.HasPrefix(message, "map.json:"+want+"; no block is left") {
				t.Errorf("%s: skipping gave %s", text, message)
			}
		} else if report, _ := imported(t, text, skipDamaged); report.SkippedTotal == 0 || report.Blocks != 1 {
			t.Errorf("%s: skipping gave %+v", text, report)
		}
	}
}

func TestSkipDamagedKeepsTheRest(t *testing.T) {
	report, got := imported(t, `{"blockTypes": [{"id": "x"}, {"id": 1, "name": "a"}],
"entities": {"bad": {oops}, "good": {}},
"blocks": {"0,0,0": 1, "a,b,c": 1, "1,0,0": 1, "2,0,0": 1`, skipDamaged)
	equal(t, "map", got.exported(t), parse(t, `{"blockTypes": [{"id": 1, "name": "a"}], "entities": {"good": {}}, "blocks": {"0,0,0": 1, "1,0,0": 1}}`))
	var skipped []string
	for _, s := range report.Skipped {
		skipped = append(skipped, filepath.Base(s.Place)+" "+s.Cause)
	}
	equal(t, "skipped", skipped, []string{
		`map.json:3:58 the rest of the file: the file ends in the middle of the JSON; it may have been cut short`,
		`map.json:1:17 block type: id "x" is not a number`,
		`map.json:2:22 entity "bad": invalid character 'o' looking for beginning of object key string`,
		`map.json:3:24 block "a,b,c": coordinate "a" is not a number`,
	})
	equal(t, "total", report.SkippedTotal, 4)
}

func TestSkippingAStrayCommaLosesNothing(t *testing.T) {
	report, got := imported(t, `{"zones": 1, "blockTypes": [{"id": 1, "name": "a"},], "blocks": {"0,0,0": 1,}, "entities": {"e": 2},}`, skipDamaged)
	equal(t, "map", got.exported(t), parse(t, `{"zones": 1, "blockTypes": [{"id": 1, "name": "a"}], "blocks": {"0,0,0": 1}, "entities": {"e": 2}}`))
	equal(t, "total", report.SkippedTotal, 3)
}

func TestSkippedListIsBoundedYetShowsALostTail(t *testing.T) {
	report, _ := imported(t, `{"blocks":{"0,0,0":1,`+members(500, func(i int) string { return fmt.Sprintf(`"%d":1`, i) })+`,`, skipDamaged)
	equal(t, "listed", len(report.Skipped), migrate.MaxSkipped)
	equal(t, "total", report.SkippedTotal, 501)
	if cause := report.Skipped[0].Cause; !strings.HasPrefix(cause, "the rest of the file") {
		t.Errorf("the first cause is %s", cause)
	}
}

func TestNoPrefixOfAMapImports(t *testing.T) {
	for n := 0; n < len(clean); n += 7 {
		if message, _ := refused(t, clean[:n], nil); !strings.Contains(message, "cut short") && n > 0 {
			t.Errorf("%d bytes: %s", n, message)
		}
	}
}

func TestLimitsAreTooLarge(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	entity := func(key, value string) string {
		return `{"blocks":{"0,0,0":1},"entities":{"` + key + `":` + value + `}}`
	}
	for name, text := range map[string]string{
		"key":    entity(strings.Repeat("k", 1010), "1"),
		"depth":  entity("e", nested(513)),
		"record": entity("e", `"`+strings.Repeat("x", 16<<20)+`"`),
		"text":   entity("e", "["+strings.Repeat(" ", 64<<20)+"]"),
	} {
		if message, err := refused(t, text, nil); !errors.Is(err, store.ErrTooLarge) || len(message) > 200 {
			t.Errorf("%s: got %.300s", name, message)
		}
	}
	text := entity(strings.Repeat("k", 1009), nested(512))
	_, got := imported(t, text, nil)
	equal(t, "map at the limits", got.exported(t), parse(t, text))
}

func TestOtherFilesAreNotMapsEvenWhenSkipping(t *testing.T) {
	const noKeys = `map.json is not a HYTOPIA map: it has no "blocks" object, "blockTypes" array or "entities" object`
	for text, want := range map[string]string{
		`{"name": "game", "scripts": {"blocks": {}}}`: noKeys,
		`{"blocks": [{"type": "section"}]}`:           noKeys,
		`{}`:                                          noKeys,
		"\uFEFF\r\n":                                  `map.json is not a HYTOPIA map: it is empty`,
		`[{"blocks": 12}]`:                            `map.json:1:1: cannot be read as a HYTOPIA map: want '{', found '['`,
		"\x89PNG\r\n":                                 `map.json:1:1: cannot be read as a HYTOPIA map: want '{', found byte 0x89`,
	} {
		message, _ := refused(t, text, skipDamaged)
		equal(t, text, message, want)
		if source, _ := save(t, text); hytopia.Detect(source) {
			t.Errorf("%q is detected", text)
		}
	}
}

func TestMapsThatCannotBeReadAreDetectedAndExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": "hytopia.worldmap.compressed", "blockTypes": []}`:                   "unofficial .compressed.json form",
		`{"blockTypes": {"1": {}}, "entities": {}, "bounds": {}, "data": "AAAA"}`:       "unofficial .compressed.json form",
		`{"blockTypes": [], "blocks": {}, "data": "AAAA", "bounds": {"minX": 0, "minY"`: "unofficial .compressed.json form",
		"HYTCHUNK\x01\x00\x00\x00":          "unofficial .chunks.bin form",
		"```json\n" + clean + "\n```":       "inside a Markdown code fence",
		"export default " + clean + ";":     "inside other text",
		"[" + clean + "]":                   "inside a JSON array",
		`{"map": {"blocks": {"0,0,0": 1}}}`: "inside another JSON object",
		strconv.Quote(clean):                "inside a JSON string",
		"// my map\n{\"blocks\": {}}":       "found a comment",
		`{blockTypes: []}`:                  "want a key in double quotes",
	} {
		message, err := refused(t, text, skipDamaged)
		if !strings.Contains(message, want) || errors.Is(err, errors.ErrUnsupported) != strings.Contains(want, "unofficial") {
			t.Errorf("%q: got %s, want %s", text, message, want)
		}
		if source, _ := save(t, text); !hytopia.Detect(source) {
			t.Errorf("%q is not detected", text)
		}
	}
}

func TestSourceMustHaveAMap(t *testing.T) {
	dir := t.TempDir()
	missing, world := filepath.Join(dir, "missing.json"), filepath.Join(dir, "world.db")
	if _, err := hytopia.Import(t.Context(), missing, world, nil); !errors.Is(err, fs.ErrNotExist) || hytopia.Detect(missing) {
		t.Errorf("a missing file: got %v", err)
	}
	if _, err := hytopia.Import(t.Context(), dir, world, nil); !strings.Contains(fmt.Sprint(err), "has no map.json") || hytopia.Detect(dir) {
		t.Errorf("a folder: got %v", err)
	}
}
