//go:build !linux

package boltkv

import "os"

func syncData(f *os.File) error { return f.Sync() }
