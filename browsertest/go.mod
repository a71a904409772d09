module github.com/voxeldb/voxeldb/browsertest

go 1.26.0

require (
	github.com/go-rod/rod v0.116.2
	github.com/voxeldb/voxeldb v0.0.0
	github.com/ysmood/gson v0.7.3
	go.etcd.io/bbolt v1.5.0
)

require (
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
	github.com/ysmood/fetchup v0.2.3 // indirect
	github.com/ysmood/goob v0.4.0 // indirect
	github.com/ysmood/got v0.40.0 // indirect
	github.com/ysmood/leakless v0.9.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/voxeldb/voxeldb => ../
