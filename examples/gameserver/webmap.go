package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/viewer"
)

// serveMap starts the game's HTTP server, with the map under /map/.
func serveMap(world *store.World, address string) (server *http.Server, url string, err error) {
	maps, err := viewer.New(world, nil)
	if err != nil {
		return nil, "", err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", err
	}
	mux := http.NewServeMux()
	mux.Handle("/map/", maps)
	server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends when the server is closed.
	return server, fmt.Sprintf("http://%v/map/%s/", listener.Addr(), maps.Token()), nil
}
