#!/usr/bin/env bash
# Takes one defence against damage at a time out of a temporary copy of the code,
# and checks that the tests notice. An argument picks the mutants whose names
# match it. Needs Linux and perl.
set -euo pipefail
cd "$(dirname "$0")/.."

only=${1:-.}
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C "$copy"
cd "$copy"
status=0

# Each harness is a package under internal/reliability, and its arguments.
declare -A harnesses=(
  [damage]="damage -run NeverSilent -failfast -damage.files 3000"
  [fuzz]="fuzz -run None -fuzz FuzzRecovery -fuzztime 60s -fuzzminimizetime 1x"
  [limits]="limits"
)

# mutant NAME FILE OLD NEW HARNESS replaces the text OLD in FILE by NEW.
mutant() {
  local name=$1 file=$2 old=$3 new=$4 harness=$5 verdict package arguments
  [[ $name =~ $only ]] || return 0
  cp "$file" original
  OLD=$old NEW=$new perl -0pi -e 's/\Q$ENV{OLD}\E/$ENV{NEW}/' "$file"
  if cmp -s "$file" original; then
    echo "STALE     $name: $file does not have: $old"
    status=1
    return
  fi
  read -r package arguments <<<"${harnesses[$harness]}"
  # shellcheck disable=SC2086 # the arguments are several words
  if go test -trimpath -vet=off -count=1 "./internal/reliability/$package" $arguments >output 2>&1; then
    verdict=SURVIVED status=1
  elif grep -q -e '--- FAIL' output; then
    verdict=caught
  else
    verdict=BROKEN status=1
  fi
  printf '%-9s %s, by %s\n' "$verdict" "$name" "$harness"
  grep -E -e '--- FAIL: .*/[0-9]+ |\.go:[0-9]+:|fatal error|panic:' output | grep -v -m2 'exit status' | sed 's/^ */          /' | cut -c1-160 || true
  mv original "$file"
}

mutant "skip the checksum" internal/seal/seal.go \
  'keyedSum(key, data[:n-crc32.Size]) != binary.BigEndian.Uint32(data[n-crc32.Size:])' 'false' damage
mutant "skip the check against the index" internal/disk/read.go \
  'v.Commit != e.Commit || len(v.Payload) != e.Size || seal.Sum(v.Payload) != e.Sum' 'false' damage
mutant "skip the check of an index node" internal/index/tree.go \
  'v.Commit != ref.Commit || seal.Sum(v.Payload) != ref.Sum' 'false' damage
mutant "skip the meta page check" internal/kv/pages/meta.go \
  'sum.Sum64() != order.Uint64(body[56:]) || order.Uint32(body) != magic' 'false' damage
mutant "fall back on the other meta page" internal/kv/pages/meta.go \
  $'case err != nil:\n\t\treturn Meta{}, err' $'case err != nil:\n\t\treturn first, nil' damage
mutant "skip a damaged journal" internal/journal/journal.go \
  'return fmt.Errorf("journal at commit %d: %w", commit+1, err)' 'return nil' damage
mutant "write to an unchecked file" internal/kv/boltkv/open.go \
  's.writer.check.start(state.Check)' '' damage
mutant "keep quiet in verify" store/repair/verify_items.go \
  'v.note(about(e.Key, Damaged, "%s", cause(err)))' '' damage
mutant "salvage stale data in silence" store/repair/rescue.go \
  'if f.problem != "" {' 'if f.problem != "" && f.problem != Stale {' damage
mutant "salvage only what a page leads to" store/repair/rescue.go \
  'r.carveFor(kind, missing)' '' damage
mutant "salvage without what was set aside" store/repair/edits.go \
  'r.readAside()' '' damage
mutant "trust a length in the index" internal/index/node.go \
  'r.Int(len(key))' 'r.Int(math.MaxInt32)' fuzz
mutant "trust the length of a backup's block" internal/stream/reader.go \
  'min(n, 1<<20)' 'n' limits
mutant "unpack without a limit" internal/compress/compress.go \
  'zstd.WithDecodeAllCapLimit(true)' 'zstd.WithDecodeAllCapLimit(false)' limits

exit $status
