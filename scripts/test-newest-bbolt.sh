#!/usr/bin/env bash
# Runs the storage and compatibility tests against the newest release of bbolt.
# voxeldb reads bbolt's pages itself, and a user's program may select a newer bbolt
# than go.mod does. The script works on a copy of go.mod, and fails if it cannot
# find out which release is the newest.
set -euo pipefail
cd "$(dirname "$0")/.."

bbolt=go.etcd.io/bbolt
packages=(
  ./internal/kv/boltkv/... ./internal/files/flock ./store/repair
  ./internal/test/compat ./internal/test/reliability/{damage,faults,kills}
)

pinned=$(go list -m -f '{{.Version}}' "$bbolt")
if ! newest=$(go list -m -f '{{.Version}}' "$bbolt@latest"); then
  echo "test-newest-bbolt: cannot find the newest release of $bbolt, so nothing was tested against it" >&2
  exit 1
fi
if [ "$newest" = "$pinned" ]; then
  echo "go.mod already has the newest bbolt, $pinned, so the ordinary tests cover it"
  exit 0
fi

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cp go.mod go.sum "$tmp"
go get -modfile="$tmp/go.mod" "$bbolt@$newest"
echo "testing with $(go list -modfile="$tmp/go.mod" -m "$bbolt"); go.mod has $pinned"
go test -short -modfile="$tmp/go.mod" "${packages[@]}"
