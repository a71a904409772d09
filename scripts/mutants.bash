# Sourced by the mutants-*.sh scripts: moves to a temporary copy of the code, and
# defines mutant. The caller declares harnesses, and exits with status.
#
# The scripts take [--check] [PATTERN]. The pattern picks mutants by name. With
# --check no test is run: it only checks that each mutant still applies to the code.
set -euo pipefail
cd "$(dirname "$0")/.."

check_only=false
if [ "${1:-}" = --check ]; then
  check_only=true
  shift
fi
only=${1:-.}
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -x -C "$copy"
cd "$copy"
status=0

# mutant NAME FILE OLD NEW HARNESS... replaces the text OLD in FILE by NEW, and
# checks that each harness then fails.
mutant() {
  local name=$1 file=$2 old=$3 new=$4 harness verdict package arguments
  shift 4
  [[ $name =~ $only ]] || return 0
  if [[ ! -f $file || $(<"$file") != *"$old"* ]]; then
    echo "STALE     $name: $file does not have: $old"
    status=1
    return
  fi
  if $check_only; then
    echo "applies   $name"
    return
  fi
  cp "$file" original
  OLD=$old NEW=$new perl -0pi -e 's/\Q$ENV{OLD}\E/$ENV{NEW}/' "$file"
  for harness; do
    read -r package arguments <<<"${harnesses[$harness]}"
    # shellcheck disable=SC2086 # the arguments are several words
    if go test -trimpath -vet=off -count=1 -timeout=10m "./internal/test/reliability/$package" $arguments >output 2>&1; then
      verdict=SURVIVED status=1
    elif grep -q -e '--- FAIL' output; then
      verdict=caught
    else
      verdict=BROKEN status=1
    fi
    printf '%-9s %s, by %s\n' "$verdict" "$name" "$harness"
    grep -E '\.go:[0-9]+:|fatal error|panic:' output | grep -v -m1 'exit status' | sed 's/^ */          /' | cut -c1-160 || true
  done
  mv original "$file"
}
