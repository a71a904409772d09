#!/usr/bin/env bash
# Runs the benchmarks with voxeldb's first release as one more contestant, and passes on its arguments.
# It needs a clone that has that commit. It builds in .release/, which git and the go command's ./... skip.
set -euo pipefail

commit=14b3ae3
module=github.com/voxeldb/voxeldb
bench=$(cd "$(dirname "$0")" && pwd)

build() (
  cd "$bench"
  if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
    echo "with-release.sh: this needs a git clone with commit $commit; in a shallow one, run git fetch --unshallow" >&2
    exit 1
  fi
  rm -rf .release
  mkdir -p .release/adapter
  git -C .. archive "$commit" -- '*.go' ':!*_test.go' ':!bench' ':!cmd' ':!examples' ':!voxel' | tar -x -C .release
  cp internal/adapter/*.go .release/adapter
  rm .release/adapter/{history*,postgres,viewer}.go

  # Point imports at the copy. Package voxel stays shared, so that both versions take the same cells.
  find .release -name '*.go' -exec sed -E -i.orig \
    -e "/\"${module//\//\\/}\/(voxel\"|bench\/)/!s#\"$module/#\"$module/bench/.release/#" \
    -e '/not in the first release$/d' {} +
  find .release -name '*.orig' -delete

  cat >.release/register.go <<GO
package main

import (
	"$module/bench/.release/adapter"
	"$module/bench/internal/workload"
)

func init() { release = new(adapter.Kind(workload.Release)) }
GO
  gofmt -w .release
  echo '{"Replace": {"register.go": ".release/register.go"}}' >.release/overlay.json
  go build -overlay .release/overlay.json -o .release/bench .
)

build
exec "$bench/.release/bench" "$@"
