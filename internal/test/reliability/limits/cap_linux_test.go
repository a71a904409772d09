package limits

import (
	"runtime/debug"
	"slices"
	"syscall"
	"testing"

	"github.com/voxeldb/voxeldb/internal/test/reliability/child"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
)

// capMemory makes the kernel refuse this process more than so many bytes.
func capMemory(t *testing.T, bytes int) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Log("the race detector's own memory leaves no room for a cap")
		return
	}
	if child.Emulator() != "" {
		t.Log("QEMU ignores a cap, which would limit its own memory too")
		return
	}
	storetest.Check(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: uint64(bytes), Max: uint64(bytes)}))
	_, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	storetest.WantErr(t, err, syscall.ENOMEM)
}
