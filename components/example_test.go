package components_test

import (
	"fmt"
	"log"

	"github.com/voxeldb/voxeldb/chunk"
	"github.com/voxeldb/voxeldb/components"
	"github.com/voxeldb/voxeldb/voxel"
)

func ExampleMarshal() {
	type Sign struct {
		Text  string `msgpack:"text"`
		Reads int    `msgpack:"reads"`
	}
	value, err := components.Marshal(Sign{Text: "Keep out", Reads: 300})
	if err != nil {
		log.Fatal(err)
	}

	// A tool can read the value without knowing its type.
	var fields map[string]any
	if err := value.Decode(&fields); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v, %T\n", fields, fields["reads"])
	// Output: map[reads:300 text:Keep out], int64
}

func ExampleSet() {
	text, err := components.Marshal("Keep out")
	if err != nil {
		log.Fatal(err)
	}
	sign := components.Owner(chunk.IndexOf(voxel.At(3, 0, 7)))

	var set components.Set
	if err := set.Put(components.Entry{Owner: sign, Name: "text", Value: text}); err != nil {
		log.Fatal(err)
	}
	before := set.Clone()
	set.Delete(sign, "text")
	fmt.Println(before.Has(sign), set.Has(sign))
	// Output: true false
}
