// Package intercept puts a test between its own process and the kernel, at the
// system calls that change a file or make it durable. The code under test needs
// no hooks, and a sync that it skips at any level is missing from what the test sees.
//
// It uses a seccomp filter, which needs no privilege, on Linux 5.19 or later and
// amd64 or arm64. A filter lasts as long as its process, so use package child.
package intercept
