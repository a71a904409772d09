package chunkstories

import (
	"bytes"
	"encoding/binary"
	"maps"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	seedComponents = `[{"index":1057.0,"components":[{"name":"signData","data":"a\"\n"},{"name":"msgpack/b","data":"xAEB"}]}]`
	seedEntities   = `[{"uuid":"1","traits":{"location":[1.0E7,-2,NaN],"on":true,"none":null}}]`

	seedBinaryComponents = "\x01\x00\x00\x04\x21\x00\x01n\x00\x02ab\x00\x01\n\x00"
	seedBinaryEntities   = "\x01uuiduuid\x00\x04\x00\x00\x00\x08\xFF\xFF\xFF\xFF\x00\x01nd\xFF\xFF\xFF\xFF\x00"
)

func seedCells(f *testing.F) []byte {
	buf := new(cellBuffer)
	buf.cells[77] = 0x12345678
	block, err := buf.encodeCells()
	if err != nil {
		f.Fatal(err)
	}
	return block
}

func checkContent(t *testing.T, c *content) {
	if c.cells == nil && len(c.damage) == 0 {
		t.Error("the cells were lost without a cause")
	}
	for e := range c.components.All() {
		if err := e.Value.Validate(); err != nil {
			t.Errorf("component %q: %v", e.Name, err)
		}
	}
}

func FuzzRegionFile(f *testing.F) {
	cells := seedCells(f)
	var w regionWriter
	w.begin(time.UnixMilli(0))
	w.add(0, record{cells, []byte(seedComponents), []byte(seedEntities)})
	w.add(9, record{entities: []byte("[]")})
	f.Add(w.data)
	withOne := func(header string, record []byte) []byte {
		file := binary.BigEndian.AppendUint32([]byte(header), uint32(len(record)))
		return append(append(file, make([]byte, 4*slotCount-4)...), record...)
	}
	f.Add(withOne("", cells))
	f.Add(withOne(magic+"\x00\x00\x00\x2Dyear",
		appendSection(appendSection(appendSection(nil, cells), []byte(seedBinaryComponents)), []byte(seedBinaryEntities))))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, _ := splitRegion(data)
		for _, s := range file.slots {
			if s.err == nil {
				checkContent(t, s.decode(file.version, Layout2015))
			}
		}
	})
}

func FuzzRecordSections(f *testing.F) {
	f.Add([]byte(seedComponents), []byte(seedEntities))
	f.Add([]byte(seedBinaryComponents), []byte(seedBinaryEntities))
	f.Fuzz(func(t *testing.T, components, entities []byte) {
		for _, v := range []version{version2D, version2E} {
			checkContent(t, slot{record: record{nil, components, entities}}.decode(v, LayoutModern))
		}
	})
}

func FuzzJSONRoundTrip(f *testing.F) {
	f.Add(seedComponents)
	f.Add(seedEntities)
	f.Add(`["\ud83d\ude00\u0000\q",-Infinity,1e-400]`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := parseJSON(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		raw, err := v.pack()
		if err != nil {
			return
		}
		if v, err = unpack(raw); err != nil {
			t.Fatal(err)
		}
		for _, d := range []dialect{gameJSON, standardJSON} {
			written := d.append(nil, &v)
			back, err := parseJSON(string(written))
			if again, _ := back.pack(); err != nil || !bytes.Equal(again, raw) {
				t.Errorf("%q was written as %q, which is another value: %v", text, written, err)
			}
		}
	})
}

func FuzzInfo(f *testing.F) {
	f.Add("name: a\r\nworldgen: blank\r\nsize: SMALL\r\n")
	f.Add(`{"size":"HUGE","generator":"flat","spawn":{"y":1.0}}`)
	f.Fuzz(func(t *testing.T, text string) {
		info, err := parseInfo(text)
		if err != nil {
			return
		}
		completeInfo(&info, "name", "BIG")
		written := standardJSON.append(nil, &info)
		again, err := parseInfo(string(written))
		if s, _ := sizeOf(&again); err != nil || s != "BIG" {
			t.Errorf("%s has the size %q: %v", written, s, err)
		}
	})
}

func FuzzMappings(f *testing.F) {
	f.Add("# ids\nrequiredMod a\nvoxel 0 air\nblock 7.0 stone\nitem 3 apple\n")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second mappings
		for line := range strings.Lines(text) {
			_ = first.addLine(line) // a bad line changes nothing
		}
		for line := range strings.Lines(string(first.appendText(nil))) {
			if err := second.addLine(line); err != nil {
				t.Fatal(err)
			}
		}
		if !maps.Equal(first.blocks, second.blocks) {
			t.Errorf("%v came back as %v", first.blocks, second.blocks)
		}
	})
}
