#!/usr/bin/env bash
# Installs the last commit in each way that a user can, outside the checkout, and
# runs what was installed: by the README's steps, from a git URL and from a module zip.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
version=v0.0.1
cache=$(go env GOMODCACHE)
proxies=$(go env GOPROXY)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

fail() { echo "check-install: $*" >&2; exit 1; }

# expect TEXT COMMAND... fails unless the command succeeds and prints the text.
expect() {
  local out
  out=$("${@:2}" 2>&1) || fail "${*:2}: $out"
  [[ $out == *"$1"* ]] || fail "${*:2}: expected \"$1\" in: $out"
}

# block LANGUAGE HEADING prints the README's first such code block after a heading.
block() {
  awk -v fence='```'"$1" -v heading="$2" '
    $0 == heading { found = 1 }
    inside && $0 == "```" { exit }
    inside { print }
    found && $0 == fence { inside = 1 }' "$tmp/clone/README.md"
}

# new_game NAME enters a new module that holds the README's program.
new_game() {
  echo "-- $1 (at ${SECONDS}s)"
  mkdir "$tmp/$1"
  cd "$tmp/$1"
  export GOBIN=$PWD/bin
  go mod init game 2>/dev/null
  block go '# voxeldb' >main.go
}

# run_installed runs the program, then the installed tool on the world that it made.
run_installed() {
  local voxeldb=$GOBIN/voxeldb
  go run .
  expect "$version" "$voxeldb" --version
  expect gold "$voxeldb" peek world.db --at -5,64,2
  "$voxeldb" fill world.db --from 0,0,0 --to 9,9,9 --block 1
  "$voxeldb" backup world.db -o world.vxb
  "$voxeldb" restore world.vxb -o restored.db
  "$voxeldb" diff world.db restored.db --exit-code
  "$voxeldb" render restored.db -o map.png
  for shell in bash zsh fish powershell; do
    expect __complete "$voxeldb" completion "$shell"
  done
  expect restore "$voxeldb" __complete res
  expect --since "$voxeldb" __complete backup --si
} >/dev/null

# install_module installs the library and the tool as a published module is installed.
install_module() {
  go get "$module@$version"
  go mod tidy
  go install "$module/cmd/voxeldb@$version"
  run_installed
}

git init --quiet "$tmp/clone"
git archive HEAD | tar -x -C "$tmp/clone"
git -C "$tmp/clone" add .
git -C "$tmp/clone" -c user.name=check -c user.email=check -c commit.gpgsign=false commit --quiet -m Release
git -C "$tmp/clone" tag "$version"

# With -trimpath, builds are cached whatever folder they are in.
export GOFLAGS='-trimpath -modcacherw' GOWORK=off GONOSUMDB=$module

new_game readme
block sh '## Install' | sed "s|/path/to/the/clone|$tmp/clone|g" >"$tmp/steps.sh"
bash -e "$tmp/steps.sh"
run_installed

# The made-up version stays out of the user's module cache, which only serves the
# dependencies. Their sums were checked when they entered it.
(cd "$tmp/clone" && go mod download)
export GOMODCACHE=$tmp/modules GOSUMDB=off GOPROXY=file://$tmp/proxy,file://$cache/cache/download,$proxies

new_game git
GONOPROXY=$module GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 \
  GIT_CONFIG_KEY_0="url.file://$tmp/clone.insteadOf" GIT_CONFIG_VALUE_0="https://$module" install_module

new_game zip
# Reusing the version avoids a compilation. Its cached copy is removed, so that it
# is fetched again from the zip.
rm -r "$GOMODCACHE/$module@$version" "$GOMODCACHE/cache/download/$module"
versions=$tmp/proxy/$module/@v
mkdir -p "$versions"
# A module zip leaves out nested modules.
git -C "$tmp/clone" archive --format=zip --prefix="$module@$version/" -o "$versions/$version.zip" HEAD . ':!bench' ':!browsertest'
cp "$tmp/clone/go.mod" "$versions/$version.mod"
printf '{"Version":"%s"}' "$version" >"$versions/$version.info"
echo "$version" >"$versions/list"
install_module
echo "-- installed three ways in ${SECONDS}s"
