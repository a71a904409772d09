//go:build !linux

package contestant

import "os"

func syncData(f *os.File) error { return f.Sync() }
