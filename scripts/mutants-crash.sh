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
  'var early kv.Batch; journal.DropThrough(&early, pin.Commit()); w.Disk.Advance(pin.Commit(), 0, early)
   for !p.done() || len(p.ready) > 0 {' kills power
mutant "skip the replay of heights" internal/engine/recovery/recovery.go \
  'err = r.forgetHeights(number, e)' 'err = nil' kills power
mutant "skip the heights of stored chunks" internal/engine/recovery/recovery.go \
  'e.Key.Kind() == item.Cells' 'e.Key.Kind() == item.Cells && r.targets[e.Key].changed' power
mutant "lose earlier edits in replay" internal/engine/recovery/recovery.go \
  'append(t.Edits, e.Edits...)' 'append(t.Edits[:0], e.Edits...)' kills power
mutant "skip preserving an old version" internal/engine/checkpoint/checkpoint.go \
  'p.Cache.BeginSave(it)' 'p.Cache.BeginSave(it) && false' serial
mutant "hide a failed write" internal/engine/commit/log.go \
  'return g.err' 'return nil' errors
mutant "call an unknown outcome a failure" internal/kv/boltkv/apply.go \
  'attempted && s.mayHaveLanded(id)' 'false' errors
mutant "leak a descriptor" internal/files/stage/publish.go \
  'errors.Join(err, f.Close())' 'err' errors
mutant "leave a failed copy behind" store/copy.go \
  'defer s.Discard()' '' full

exit $status
