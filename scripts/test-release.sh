#!/usr/bin/env bash
# Builds voxeldb's first release, and tests the working tree against it: worlds, crashes, backups,
# examples and the admin socket. It passes its arguments on to go test.
# It needs a clone that has that commit, and exits with 77 in any other.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=14b3ae3
if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  echo "test-release.sh: this needs a git clone with commit $commit; in a shallow one, run git fetch --unshallow" >&2
  exit 77
fi

checkout=$PWD
game=internal/test/compat/game
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# With -trimpath, builds are cached whatever folder they are in.
GOFLAGS="$(go env GOFLAGS) -trimpath -buildvcs=false"
export GOFLAGS GOWORK=off

mkdir "$tmp/source"
git archive "$commit" | tar -x -C "$tmp/source"
cp -R "$game" "$tmp/source/game"
go -C "$tmp/source" build -o "$tmp/release/" ./cmd/voxeldb ./game ./examples/...
go build -o "$tmp/today/" ./cmd/voxeldb "./$game"

# The release's examples become a module of their own, as a user's program is, which uses the working tree.
cp -R "$tmp/source/examples" "$tmp/examples"
(
  cd "$tmp/examples"
  go mod init examples 2>/dev/null
  export GOWORK=$PWD/go.work
  go work init . "$checkout"
  go build -o "$tmp/today/" ./...
)

VOXELDB_RELEASE=$tmp go test -count 1 ./internal/test/compat -run '^TestRelease' "$@"
