#!/usr/bin/env bash
# Removes one guard of worlds in PostgreSQL at a time, in a temporary copy of the code, and
# checks that the tests notice. mutants.bash describes the arguments.
# Run it under with-postgres.sh. Needs perl.
# shellcheck source=scripts/mutants.bash
source "$(dirname "$0")/mutants.bash"

declare -A harnesses=(
  [takeovers]="takeover -run KilledOrStopped -takeovers 40"
  [race]="takeover -run TwentyProcesses"
  [cuts]="takeover -run CutConnection"
  [lapse]="takeover -run LeaseHasLapsed"
  [standby]="takeover -run WasBehind"
  [unreplicated]="takeover -run NoStandbyHas"
  [deposed]="../../../store/postgres -run Deposed"
)

schema=internal/kv/pgkv/schema.sql
mutant "write without the fence" $schema \
  'IF w.token = own_token AND w.batches = batch - 1 THEN' 'w.token := own_token; IF true THEN' takeovers deposed
mutant "take a lease that has not lapsed" $schema \
  'AND lease_until < clock_timestamp()' '' race
mutant "apply a batch whatever its number" $schema \
  'AND w.batches = batch - 1 THEN' 'THEN' standby
mutant "read without the fence" internal/kv/pgkv/read.go \
  's.checkRow(token, batches, s.batches.Load())' 'nil' deposed
mutant "give up on a lost connection" internal/kv/pgkv/retry.go \
  'err == nil || !isTransient(err) || ctx.Err() != nil' 'true' cuts
mutant "take a crash of the server for a rollback" internal/kv/pgkv/retry.go \
  'sent.SeverityUnlocalized != "ERROR" ||' '' cuts
mutant "believe the answer to a cancelled batch" internal/kv/pgkv/statement.go \
  ', r.ctx.Err())' ')' unreplicated
mutant "acknowledge after the lease has lapsed" internal/kv/pgkv/lease.go \
  's.lease.left() > 0 {' 'true {' lapse

exit $status
