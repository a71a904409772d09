package viewer_test

import (
	"fmt"
	"log"
	"net/http"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/viewer"
)

func ExampleNew() {
	world, err := store.Open("world.db", nil)
	if err != nil {
		log.Fatal(err)
	}
	maps, err := viewer.New(world, nil)
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/map/", maps)
	fmt.Println("http://127.0.0.1:8080/map/" + maps.Token() + "/")
	log.Print(http.ListenAndServe("127.0.0.1:8080", nil))
}
