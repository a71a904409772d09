package main

import (
	"image/png"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/voxeldb/voxeldb/voxel"
)

func TestTheMapShowsTheRunningWorld(t *testing.T) {
	world, err := open(config{path: filepath.Join(t.TempDir(), "world.db"), cacheMiB: 1})
	must(t, err)
	defer func() { must(t, world.Close()) }()
	must(t, world.Poke(voxel.At(5, 100, 7), voxel.Block(1)))
	server, url, err := serveMap(world, "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, server.Close()) }()
	resp, err := http.Get(url + "api/tile?zoom=0&x=0&z=0")
	must(t, err)
	defer func() { must(t, resp.Body.Close()) }()
	img, err := png.Decode(resp.Body)
	must(t, err)
	if _, _, _, alpha := img.At(5, 7).RGBA(); alpha == 0 {
		t.Error("the block is not on the map")
	}
}
