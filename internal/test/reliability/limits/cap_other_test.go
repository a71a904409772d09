//go:build !linux

package limits

import "testing"

func capMemory(t *testing.T, _ int) { t.Log("memory is capped only on Linux") }
