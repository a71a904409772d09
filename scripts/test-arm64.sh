#!/usr/bin/env bash
# Runs the short tests for Linux on arm64 under QEMU's user mode, which is Debian's qemu-user.
# Arguments go to go test, and are ./... if there are none. QEMU names another qemu-aarch64.
#
#   scripts/test-arm64.sh ./chunk
set -euo pipefail
cd "$(dirname "$0")/.."

qemu=$(command -v "${QEMU:-qemu-aarch64}") || { echo "test-arm64.sh: install qemu-user, or set QEMU" >&2; exit 1; }

# A test that starts itself again does so through the emulator. One that runs go builds for this machine.
export VOXELDB_TEST_EMULATOR=$qemu
unset VOXELDB_WORLDS VOXELDB_POSTGRES VOXELDB_POSTGRES_BIN

CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go test -short -vet=off -timeout 1h -exec "env -u GOARCH -u CGO_ENABLED '$qemu'" "${@:-./...}"
