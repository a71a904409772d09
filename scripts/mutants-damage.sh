#!/usr/bin/env bash
# Takes one defence against damage at a time out of a temporary copy of the code,
# and checks that the tests notice. mutants.bash describes the arguments.
# Needs Linux and perl.
# shellcheck source=scripts/mutants.bash
source "$(dirname "$0")/mutants.bash"

# Each harness is a package under internal/test/reliability, and its arguments.
declare -A harnesses=(
  [damage]="damage -run NeverSilent -failfast -damage.files 3000"
  [fuzz]="fuzz -run None -fuzz FuzzRecovery -fuzztime 60s -fuzzminimizetime 1x"
  [limits]="limits"
  [ring-damage]="damage -run NeverSilent -failfast -damage.files 3000 -modes wal"
  [ring-unit]="../../../store -run Ring"
  [backup]="../../../store/backup -run Dimension"
  [repair]="../../../store/repair -run Dimension|Widens"
  [ring-repair]="../../../store/repair -run Ring"
  [history-damage]="damage -run NeverSilent -failfast -damage.files 1000"
  [history-backup]="../../../store/backup -run History"
  [history-repair]="../../../store/repair -run History|AfterASalvage"
  [history-migrate]="../../../migrate -run History"
)

mutant "skip the checksum" internal/format/seal/seal.go \
  'keyedSum(key, data[:n-crc32.Size]) != binary.BigEndian.Uint32(data[n-crc32.Size:])' 'false' damage
mutant "skip the check against the index" internal/format/disk/read.go \
  'v.Commit != e.Commit || len(v.Payload) != e.Size || seal.Sum(v.Payload) != e.Sum' 'false' damage
mutant "skip the check of an index node" internal/format/index/tree.go \
  'v.Commit != ref.Commit || seal.Sum(v.Payload) != ref.Sum' 'false' damage
mutant "skip the meta page check" internal/kv/boltkv/pages/meta.go \
  'sum.Sum64() != order.Uint64(body[56:]) || order.Uint32(body) != magic' 'false' damage
mutant "fall back on the other meta page" internal/kv/boltkv/pages/meta.go \
  $'case err != nil:\n\t\treturn Meta{}, err' $'case err != nil:\n\t\treturn first, nil' damage
mutant "skip a damaged journal" internal/format/journal/bucket.go \
  'return atCommit(commit+1, err)' 'return nil' damage
mutant "write to an unchecked file" internal/kv/boltkv/open.go \
  's.writer.check.start(state.Check)' '' damage
mutant "keep quiet in verify" store/repair/verify_items.go \
  'v.noteAbout(e.Key, Damaged, "%s", cause(err))' '' damage
mutant "salvage stale data in silence" store/repair/items.go \
  'if f.problem != "" {' 'if f.problem != "" && f.problem != Stale {' damage
mutant "salvage only what a page leads to" store/repair/items.go \
  'r.carveFor(kind, missing)' '' damage
mutant "salvage without what was set aside" store/repair/edits.go \
  'r.readAside()' '' damage
mutant "trust a length in the index" internal/format/index/cursor.go \
  'suffix := r.Int(len(c.key))' 'suffix := r.Int(math.MaxInt32)' fuzz
mutant "trust the length of a backup's block" internal/format/stream/reader.go \
  'min(n, 1<<20)' 'n' limits
mutant "unpack without a limit" internal/base/compress/compress.go \
  'zstd.WithDecodeAllCapLimit(true)' 'zstd.WithDecodeAllCapLimit(false)' limits

frames=internal/format/journal/ring_format.go
mutant "ring: write one copy" internal/format/journal/ring.go \
  'int64(ringPadding + r.size/2 + offset)' 'int64(ringPadding + offset)' ring-damage
mutant "ring: skip the checksum" $frames \
  'sum == seal.Sum(data[:frameHeaderBytes+len(g.Payload)])' 'sum != 0' ring-unit
mutant "ring: skip a gap" $frames \
  'if g.First != commit+1 {' 'if false {' ring-unit
mutant "ring: take a stale one for an empty one" $frames \
  'if !current {' 'if false {' ring-unit
mutant "ring: read another generation" $frames \
  'g.generation == h.ring.generation && g.Commit > h.Commit' 'g.Commit > h.Commit' ring-unit
mutant "ring: read another world's" $frames \
  'if g.World != world {' 'if false {' ring-unit
mutant "ring: drop a generation that the head has lost" $frames \
  'g.First > last+1 {' 'false {' ring-unit
mutant "ring: verify and salvage without it" store/repair/ring.go \
  'end.ring, end.ringDamage = end.head.ReadRing(t, world)' '_, end.ringDamage = end.head.ReadRing(t, world)' ring-damage
mutant "ring: salvage only what a page leads to" store/repair/edits.go \
  'r.carveRings()' 'map[uint64]version{}' ring-repair

mutant "dimensions: restore an item outside its own" store/backup/chain.go \
  'c.layout.Check(it.Key)' 'nil' backup
mutant "dimensions: take a chain's oldest table" store/backup/chain.go \
  $'slices.Backward(c.used) {\n\t\tit, err' $'c.used {\n\t\tit, err' backup
mutant "dimensions: read them from a stream of format 1" internal/format/stream/reader.go \
  'r.World.Version.Check(key)' 'error(nil)' backup
mutant "dimensions: report damage to a dropped one" store/repair/verify_items.go \
  ' && !v.purged(e)' '' repair
mutant "dimensions: salvage from an earlier one with the number" store/repair/items.go \
  'f.startAt(e.Created)' '_ = e' repair
mutant "dimensions: salvage none that the table lacks" store/repair/salvage_dimensions.go \
  '!newer && (listed || f.problem != "")' 'true' repair
mutant "dimensions: name none in a finding" store/repair/dimensions.go \
  ', Dimension: l.nameOf(k.Dimension())}' '}' damage

mutant "history: restore a part of one" store/backup/history.go \
  'earlier.Cursor.Commit >= later.HistoryStart' 'false' history-backup
mutant "history: restore the remains of an earlier one" store/backup/chain.go \
  'c.currentHistory(mergeAll(sources))' 'mergeAll(sources)' history-backup
mutant "history: check a backup without decoding it" internal/format/past/validate.go \
  'err = CheckValue(k, v)' '' history-backup
mutant "history: leave it off after a rewrite" migrate/history.go \
  'return history.Enable(tx, options)' 'return nil' history-migrate
mutant "history: miss a segment in verify" store/repair/history.go \
  'run.balance != 0' 'false' history-repair
mutant "history: salvage with no gap after a loss" store/repair/salvage_history.go \
  'len(s.Losses) == 0 && ' '' history-repair
mutant "history: salvage with no gap after unrecorded edits" store/repair/salvage_history.go \
  ' && r.wasRecording()' '' history-repair
mutant "history: salvage under new commit numbers" store/repair/salvage.go \
  'bridge.SetStart(options, r.start)' '' history-repair
mutant "history: show the past across a gap" internal/engine/history/reader.go \
  'g.Last > max(after, g.After, r.State.Expired)' 'false' history-damage

exit $status
