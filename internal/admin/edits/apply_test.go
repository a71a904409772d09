package edits_test

import (
	"errors"
	"image/color"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/internal/admin/edits"
	"github.com/voxeldb/voxeldb/schema"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/voxel"
)

// scratch returns a function that runs fn on a world in which stone is id 1, and
// then rolls back.
func scratch(t *testing.T) func(fn func(*store.Tx)) {
	t.Helper()
	w, err := store.Open(filepath.Join(t.TempDir(), "world.db"), &store.Options{Shape: schema.Shape{MinY: -64, MaxY: 64}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return func(fn func(*store.Tx)) {
		rollback := errors.New("rollback")
		err := w.Update(func(tx *store.Tx) error {
			apply(t, tx, `{"define":"stone"}`+"\n"+`{"define":"minecraft:oak_log[axis=y]"}`)
			fn(tx)
			return rollback
		})
		if !errors.Is(err, rollback) {
			t.Fatal(err)
		}
	}
}

func apply(t *testing.T, tx *store.Tx, batch string) {
	t.Helper()
	if _, err := edits.Apply(t.Context(), tx, strings.NewReader(batch)); err != nil {
		t.Errorf("%q: %v", batch, err)
	}
}

func TestEverySpellingSetsTheSameCell(t *testing.T) {
	const plain = `{"at":[-5,3,2],"block":"stone"}`
	in := scratch(t)
	for _, batch := range []string{
		plain,
		"\ufeff# a comment\r\n\r\n// another\r\n  " + plain + " \r\n",
		`{"at":[-5,3,2],"block":9}` + "\r" + plain + "\r",
		"\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		`{ "block" : 1 , "at" : [ -5 , 3 , 2 ] }`,
		`{"at":"-5, 3, 2","block":"1"}`,
		`{"at":{"x":-5,"y":3,"z":2},"block":"st\u006fne"}`,
		`{"x":-5,"y":3,"z":2,"id":1}`,
		`{" At ":[-5.0,"3",0.2e1],"BLOCK":1.0,"meta":null,"components":null}`,
		`{"from":[-5,3,2],"to":[-5,3,2],"block":"stone"}`,
	} {
		in(func(tx *store.Tx) {
			apply(t, tx, batch)
			if cell, err := tx.Peek(voxel.At(-5, 3, 2)); cell != voxel.Block(1) || err != nil {
				t.Errorf("%q: got %v, %v", batch, cell, err)
			}
		})
	}
}

func TestLinesChangeOnlyWhatTheyGive(t *testing.T) {
	scratch(t)(func(tx *store.Tx) {
		apply(t, tx, `
			{"from":[1,1,1],"to":[0,0,0],"block":7,"meta":200,"sunlight":15}
			{"at":[0,0,0],"blocklight":4,"components":{"Sign":{"a,b":["}",":\"\\"],"n":9007199254740993},"lock":1}}
			{"at":[0,0,0],"components":{"lock":null}}
			{"record":"kept","value":false}
			{"record":"gone","value":1}
			{"record":"gone","value":null}
			{"define":"fern","id":40,"color":"#4a8f3c","surface":false}
			{"define":"fern"}
			{"at":[0,9,0],"block":"fern"}`)
		filled := voxel.Block(7).WithMeta(200).WithSunlight(15)
		for p, want := range map[voxel.Pos]voxel.Cell{{}: filled.WithBlocklight(4), {X: 1, Y: 1, Z: 1}: filled, {X: 2}: voxel.Empty, {Y: 9}: voxel.Block(40)} {
			if got, _ := tx.Peek(p); got != want {
				t.Errorf("%v is %v, want %v", p, got, want)
			}
		}
		var values []string
		note := func(name string, raw components.Raw, err error) {
			text, errJSON := raw.MarshalJSON()
			if err := errors.Join(err, errJSON); err != nil {
				t.Error(err)
			}
			values = append(values, name+"="+string(text))
		}
		for c, err := range tx.Components(tx.Shape().Bounds()) {
			note(c.Name, c.Value, err)
		}
		for r, err := range tx.Records("") {
			note(r.Key, r.Value, err)
		}
		if got, want := strings.Join(values, " "), `Sign={"a,b":["}",":\"\\"],"n":9007199254740993} kept=false`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		table, _ := tx.BlockTable()
		want := schema.BlockType{ID: 40, Name: "fern", Color: color.RGBA{0x4a, 0x8f, 0x3c, 255}, NotSurface: true}
		if got, _ := table.Type(40); !got.Equal(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBadLineIsNamedWithItsCause(t *testing.T) {
	in := scratch(t)
	for line, want := range map[string]string{
		`{"at":[1,2,3],"block":"stnoe"}`:                `unknown block "stnoe"; did you mean "stone"?`,
		`{"at":[1,2,3],"block":"oak_log"}`:              `did you mean "minecraft:oak_log[axis=y]"?`,
		`{"at":[1,2,3],"block":"lava"}`:                 `{"define":"lava"}`,
		`{"at":[1,2,3],"block":65536}`:                  "from 0 to 65535",
		`{"at":[1,2,3],"block":-1}`:                     "from 0 to 65535",
		`{"at":[1,2,3],"block":true}`:                   "a name or an id",
		`{"at":[1,2,3],"block":1,"id":1}`:               "not both",
		`{"at":[1,2,3],"block":1,"block":2}`:            "given twice",
		`{"at":[1,2,3],"blok":1}`:                       `unknown key "blok"`,
		`{"at":[1,2,3],"block":1,"meta":256}`:           "from 0 to 255",
		`{"at":[1,2,3],"block":1,"sunlight":16}`:        "from 0 to 15",
		`{"at":[1,2,3],"block":1,"value":1}`:            `"value" does not go with "at"`,
		`{"at":[1,2,3],"components":[]}`:                "must be an object",
		`{"at":[1,2,3],"components":{"a":1,"a":2}}`:     "given twice",
		`{"at":[1,2,3],"block":null}`:                   "nothing to do",
		`{"at":[1,2],"block":1}`:                        "3 coordinates",
		`{"at":[1,2.5,3],"block":1}`:                    "not a whole number",
		`{"at":[1,null,3],"block":1}`:                   `"null"`,
		`{"at":[1,64,3],"block":1}`:                     "outside the world",
		`{"at":[1,2,3],"x":1,"block":1}`:                "not both",
		`{"x":1,"z":3,"block":1}`:                       `"y" is missing`,
		`{"from":[1,2,3],"block":1}`:                    `"to" is missing`,
		`{"from":[1,2,3],"to":[1,2,3]}`:                 `"block" is missing`,
		`{"from":[1,2,3],"to":[1,2,3],"components":{}}`: "does not go with",
		`{"record":"a"}`:                                `"value" is missing`,
		`{"record":7,"value":1}`:                        "must be a string",
		`{"define":"7"}`:                                "cannot name a block",
		`{"define":"dirt","id":0}`:                      "id 0 is air",
		`{"define":"dirt","id":1}`:                      `that id is "stone"`,
		`{"define":"stone","id":5}`:                     "its id is 1",
		`{"define":"dirt","color":"brown"}`:             `"#5a9e3c"`,
		`{"define":"dirt","surface":"maybe"}`:           "true or false",
		`{}`:                                            "an edit needs",
		`{"at":[1,2,3],`:                                "one whole JSON object",
		`{"at":[1,2,3],"block":1}{"at":[1,2,3],"id":2}`: "one whole JSON object",
		`[{"at":[1,2,3],"block":1}]`:                    "found an array",
		`1,2,3,stone`:                                   "one whole JSON object",
		"{\"record\":\"caf\xe9\",\"value\":1}":          "not UTF-8",
	} {
		in(func(tx *store.Tx) {
			_, err := edits.Apply(t.Context(), tx, strings.NewReader("{\"at\":[0,0,0],\"id\":1}\r\n\r\n"+line+"\n"))
			if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want line 3 and %q", line, err, want)
			}
		})
	}
}

func TestFailedReadIsNotTakenForBadSyntax(t *testing.T) {
	broken := errors.New("the pipe broke")
	scratch(t)(func(tx *store.Tx) {
		_, err := edits.Apply(t.Context(), tx, io.MultiReader(strings.NewReader(`{"at":[1,`), iotest.ErrReader(broken)))
		if !errors.Is(err, broken) {
			t.Errorf("got %v", err)
		}
	})
}
