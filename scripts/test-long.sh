#!/usr/bin/env bash
# Runs the harnesses at full length, one on each core, and prints what each has counted.
#
#   scripts/with-postgres.sh scripts/test-long.sh [PATTERN]   # the pattern picks runs by name
set -euo pipefail
cd "$(dirname "$0")/../internal/test/reliability"

runs='
history-power     faults -run AChronicleKeeps -images 12000
damage            damage -run NeverSilent -damage.files 2000
dimensions-power  faults -run AJourneyIsAtOneStep -images 90000
serial            serial -run Serializable -histories 1000
combined          combined -runs 210
history-errors    faults -run OfAChronicle -lifetimes 5
dimensions-errors faults -run OfAJourney -lifetimes 15
history-kills     kills -run AKilledChronicle -kills 600
dimensions-kills  kills -run AKilledJourney -kills 3000
takeovers         takeover -run KilledOrStopped -takeovers 500
batches-errors    faults -run AnyCallMay|AtAnyCall -lifetimes 1
batches-power     faults -run APowerCutLeaves -images 10000
batches-kills     kills -run AKilledWorld -kills 2000
'

run() {
  local name=$1 package=$2 output
  shift 2
  if ! output=$(go test -v -vet=off -count=1 -timeout 2h "./$package" "$@" 2>&1); then
    printf 'FAILED  %s\n%s\n' "$name" "$(grep -v -E '^ *(=== |--- PASS)' <<<"$output" | tail -n 60)"
    return 1
  elif grep -q -e '--- SKIP' <<<"$output"; then
    printf 'SKIPPED %s\n%s\n' "$name" "$(grep -E '_test\.go:[0-9]+:' <<<"$output")"
    return 1
  fi
  printf 'ok      %s, in %d s\n%s\n' "$name" "$SECONDS" "$(sed -n -E 's/^ *\w+_test\.go:[0-9]+: ([^ ]| +[0-9])/        \1/p' <<<"$output")"
}
export -f run

grep -E "^\S*(${1:-.})\S* " <<<"$runs" | xargs -r -L 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run "$@"' bash
