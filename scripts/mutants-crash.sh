#!/usr/bin/env bash
# Breaks a temporary copy of the code in one way at a time, and checks that the
# reliability tests notice. mutants.bash describes the arguments.
# Needs Linux and perl.
# shellcheck source=scripts/mutants.bash
source "$(dirname "$0")/mutants.bash"

# Each harness is a package under internal/test/reliability, and its arguments.
declare -A harnesses=(
  [kills]="kills -run AKilledWorld -kills 800"
  [power]="faults -run APowerCutLeaves -images 1000"
  [creation]="faults -run APowerCutDuringCreation"
  [unsynced]="faults -run NeverHappened|NeverSynced"
  [errors]="faults -run AnyCallMayFailOnce -lifetimes 1"
  [full]="faults -run FullDisk|OutOfSpace"
  [serial]="serial -histories 100"
  [ring-kills]="kills -run AKilledWorld -kills 800 -modes wal,wal-interval"
  [ring-power]="faults -run APowerCutLeaves -images 1000 -modes wal,wal-interval"
  [ring-errors]="faults -run ARingCommit|RacesACheckpoint"
  [ring-unit]="../../../store -run WAL|Ring"
  [journey-kills]="kills -run AKilledJourney -kills 200"
  [journey-power]="faults -run AJourneyIsAtOneStep -images 400"
  [journey-errors]="faults -run OfAJourney -lifetimes 1"
  [dimensions]="../../../store -run Purge|Dimension"
  [chronicle-kills]="kills -run AKilledChronicle -kills 40"
  [chronicle-power]="faults -run AChronicleKeeps -images 80"
  [history-model]="../../../store/history -run AModel"
  [combined]="combined -runs 40 -failfast"
  [formats]="../compat -run Format"
)

mutant "skip the commit's syncs" internal/kv/boltkv/open.go \
  'db.AllocSize = allocSize' 'db.AllocSize, db.NoSync = allocSize, true' power
mutant "skip the new file's sync" internal/files/stage/publish.go \
  'err = f.Sync()' 'err = nil' creation
mutant "skip the directory's sync" internal/files/stage/publish.go \
  'dirsync.Sync(filepath.Dir(s.dest))' 'dirsync.Sync(filepath.Dir(path))' creation
mutant "build on an unsynced commit" internal/kv/boltkv/sync.go \
  'if !i.pending {' 'if true {' unsynced
mutant "trust a sync after a failed one" internal/kv/boltkv/sync.go \
  's.file.WriteAt(page, offset)' 's.file.ReadAt(page, offset)' unsynced
mutant "acknowledge before the sync" internal/engine/transactions.go \
  'e.log.Commit(group)' 'func() error { go e.log.Commit(group); return nil }()' kills power serial
mutant "drop the journal early" internal/engine/checkpoint/checkpoint.go \
  'for !p.done() || len(p.ready) > 0 {' \
  'w.Log.Journal.Drop(pin.Commit(), func(early kv.Batch) error { return w.Disk.Advance(pin.Commit(), 0, early) })
   for !p.done() || len(p.ready) > 0 {' kills power
mutant "skip the replay of heights" internal/engine/recovery/recovery.go \
  'err = r.forgetHeights(number, e)' 'err = nil' kills power
mutant "skip the heights of stored chunks" internal/engine/recovery/recovery.go \
  'e.Key.Kind() == item.Cells' 'e.Key.Kind() == item.Cells && r.targets[e.Key].changed' power
mutant "lose earlier edits in replay" internal/engine/recovery/recovery.go \
  'append(t.Edits, e.Edits...)' 'append(t.Edits[:0], e.Edits...)' kills power
mutant "skip preserving an old version" internal/engine/checkpoint/checkpoint.go \
  'p.Cache.BeginSave(it)' 'p.Cache.BeginSave(it) && false' serial
mutant "lose later pokes when a View folds a long delta" internal/engine/cache/cache.go \
  ', log: v.log.after(commit)}' '}' serial
mutant "hide a failed write" internal/engine/commit/log.go \
  'return g.err' 'return nil' errors
mutant "call an unknown outcome a failure" internal/kv/boltkv/apply.go \
  'attempted && s.mayHaveLanded(id)' 'false' errors
mutant "leak a descriptor" internal/files/stage/publish.go \
  'errors.Join(err, f.Close())' 'err' errors
mutant "leave a failed copy behind" store/copy.go \
  'defer s.Discard()' '' full

ring=internal/format/journal/ring.go
mutant "ring: skip the sync" $ring \
  'return written, r.value.Sync()' 'return written, nil' ring-power
mutant "ring: overwrite an acknowledged commit" $ring \
  'r.next+len(frame)' 'r.next' ring-kills ring-power
mutant "ring: overwrite the headers of bbolt's page" internal/kv/boltkv/pages/locate.go \
  ' + headerSize + elementSize + int64(len(key))' ' - DefaultPageSize' ring-power
mutant "ring: start a generation without its marker" $ring \
  'r.overwrite(marker, 0)' 'r.overwrite(nil, 0)' ring-power
mutant "ring: replace the marker of one that has no groups" $ring \
  'r.next+min(size, longest) > r.size/2' 'r.next+size > r.size/2' ring-unit
mutant "ring: spill without the ring's commits" $ring \
  'b, _ := r.moveGroups()' 'var b kv.Batch' ring-kills ring-power
mutant "ring: spill what a checkpoint has stored" $ring \
  'if g.First > r.bucket.head {' 'if true {' ring-unit
mutant "ring: checkpoint without moving the head" $ring \
  'max(through, r.bucket.head)' 'r.bucket.head' ring-kills ring-power
mutant "ring: let a checkpoint move the head back" $ring \
  'max(through, r.bucket.head)' 'through' ring-power
mutant "ring: leave a failed commit in it" $ring \
  'if !r.erase(len(frame), written) {' 'if written < 0 {' ring-errors
mutant "ring: erase without a sync" $ring \
  'written == 0 || r.value.Sync() == nil' 'true' ring-errors
mutant "ring: trust that a failed write stored nothing" $ring \
  'err != nil || intact && g.generation == r.id.generation' 'err != nil && intact && g.First > 0' ring-errors
mutant "ring: erase what was never written" $ring \
  'err != nil || intact && g.generation == r.id.generation' 'err == nil || intact && g.First > 0' ring-errors
mutant "ring: call an unknown outcome a failure" $ring \
  'fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, err)' 'err' ring-errors
mutant "ring: show a commit that is only in the page cache" internal/engine/engine.go \
  '_ = e.journal.Settle()' '' ring-errors
mutant "ring: checkpoint a commit that is only in the page cache" internal/engine/checkpoint/checkpoint.go \
  'w.Log.Journal.Settle()' 'error(nil)' ring-errors
mutant "ring: share bbolt's descriptor" internal/kv/boltkv/overwrite.go \
  'fn(e.store.overwrites)' 'fn(e.store.file)' ring-errors
mutant "ring: leave it in use after Close" internal/engine/engine.go \
  'err = e.journal.Finish()' '' ring-unit
mutant "ring: use it in a world of format 1" $ring \
  'g.Needs = max(g.Needs, disk.RingVersion)' 'g.Needs = min(g.Needs, disk.RingVersion)' formats

mutant "dimensions: purge a chunk without its heights" store/purge.go \
  'tx.delete(k.Sibling(item.Heights))' 'nil' dimensions
mutant "dimensions: purge no chunks" store/purge.go \
  '{item.Cells, item.Heights, item.Components}' '{item.Heights, item.Components}' journey-kills journey-errors
mutant "dimensions: journal every edit in the main one" internal/format/item/key.go \
  'byte(k.Dimension())' 'byte(Main)' journey-kills
mutant "dimensions: replay the main one's heights" internal/engine/recovery/heights.go \
  'e.Key.Sibling(item.Heights)' 'item.Main.Above(e.Key.Pos())' journey-power
mutant "dimensions: keep them in a world of format 1" internal/engine/commit/log.go \
  'Needs: commits.needs' 'Needs: 0' journey-power

history=internal/engine/history
mutant "history: journal a commit without its ops" $history/keeper.go \
  '.AddCommit(c))' '.AddCommit(tail.Commit{Number: c.Number, Time: c.Time}))' chronicle-kills
mutant "history: leave settled commits in the journal's tail" $history/maintain.go \
  'DropCommits(p.state.Settled)' 'DropCommits(0)' chronicle-power
mutant "history: expire too early" $history/maintain.go \
  '> p.state.MaxAge' '> p.state.MaxAge/4' chronicle-power
mutant "history: expire the ops of later runs" $history/maintain.go \
  'op.Commit <= run.Last }' 'op.Commit <= s.Settled }' history-model
mutant "history: forget that a chunk was absent" store/recording.go \
  'tx.recordChunk(key, past.Create)' '' history-model

mutant "combined: record nothing of a generated chunk" store/generator.go \
  'tx.recordChunk(tx.dimension.At(item.Cells, p), past.Generate)' '_ = past.Generate' combined
mutant "combined: leave a held chunk deleted" store/world.go \
  'len(toRegenerate) > 0' 'len(toRegenerate) < 0' combined
mutant "combined: catch up without the components" store/cursor.go \
  '{item.Cells, item.Components}' '{item.Cells}' combined

exit $status
