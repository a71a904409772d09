#!/usr/bin/env bash
# Runs the short tests for Windows under Wine 10 or later. Arguments go to go test, and are ./...
# if there are none. WINE names another wine, and WINEPREFIX another folder for its drive C.
#
#   scripts/test-wine.sh ./migrate -run Rewrite
set -euo pipefail
cd "$(dirname "$0")/.."

export WINEDEBUG=-all
wine=${WINE:-wine}
version=$("$wine" --version) || { echo "test-wine.sh: install Wine 10 (Debian 13 has it), or set WINE" >&2; exit 1; }
if [[ $version =~ ^wine-[0-9]\. ]]; then
  echo "test-wine.sh: $version is too old; these tests need Wine 10" >&2
  exit 1
fi

export WINEPREFIX=${WINEPREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/voxeldb/wine}
export WINEDLLOVERRIDES='mscoree,mshtml=' # no offers to download .NET or a browser
export LC_ALL=C.UTF-8                     # the encoding of file names
unset VOXELDB_WORLDS VOXELDB_POSTGRES VOXELDB_POSTGRES_BIN
mkdir -p "$WINEPREFIX"

# Wine's services inherit the output of the first program, and go test would wait for them to end.
# So the first program is this one, which lasts until the script ends and closes its input.
"$wine" wineboot >/dev/null 2>&1
exec 3> >(exec "$wine" cmd >/dev/null 2>&1)

CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go test -short -vet=off -timeout 1h -exec "'$wine'" "${@:-./...}" 3>&-
