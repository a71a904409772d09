#!/usr/bin/env bash
# Runs every fuzz target in the module, one after another.
#
#   scripts/fuzz.sh [TIME [PATTERN]]   # each for a minute by default; the pattern picks targets by name
set -euo pipefail
cd "$(dirname "$0")/.."

time=${1:-1m} only=${2:-.} status=0
output=$(mktemp)
trap 'rm -f "$output"' EXIT

while IFS=: read -r file target; do
  [[ $target =~ $only ]] || continue
  # Minimising each interesting input would take most of the time of the slower targets.
  if go test "./${file%/*}" -vet=off -run None -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 1x >"$output" 2>&1; then
    echo "ok      ${file%/*} $target: $(grep -o 'execs: [0-9]*' "$output" | tail -1)"
  else
    echo "FAILED  ${file%/*} $target"
    tail -n 40 "$output"
    status=1
  fi
done < <(git grep -o -E '^func Fuzz\w+' -- '*_test.go' | sed 's/:func /:/')
exit "$status"
