#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL cluster, which listens only on a socket in a
# private folder. The command finds it in VOXELDB_POSTGRES, and the server's programs in
# VOXELDB_POSTGRES_BIN.
#
#   scripts/with-postgres.sh go test ./store/...
set -euo pipefail

# Debian keeps the server's programs off the path.
bin=${VOXELDB_POSTGRES_BIN:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)}
if [ ! -x "$bin/initdb" ]; then
  initdb=$(command -v initdb) || { echo "with-postgres.sh: install the PostgreSQL server, or set VOXELDB_POSTGRES_BIN" >&2; exit 1; }
  bin=$(dirname "$initdb")
fi

dir=$(mktemp -d /tmp/voxeldb-pg.XXXXXX) # the path of a socket must be short
as=()
if [ "$(id -u)" = 0 ]; then # the server refuses to run as root
  chown nobody "$dir"
  as=(setpriv --reuid="$(id -u nobody)" --regid="$(id -g nobody)" --clear-groups)
fi
server() { (cd "$dir" && "${as[@]}" "$bin/$1" "${@:2}") >/dev/null; }
trap 'server pg_ctl stop -D data -m immediate || true; rm -rf "$dir"' EXIT

server initdb -D data -U voxeldb -A trust -E UTF8 --no-locale --no-sync
server pg_ctl start -w -D data -l log -o "-k $dir -p 5432 -c listen_addresses=''"

VOXELDB_POSTGRES="postgres://voxeldb@/postgres?host=$dir&port=5432" VOXELDB_POSTGRES_BIN=$bin "$@"
