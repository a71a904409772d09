//go:build unix

package takeover_test

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/voxeldb/voxeldb/internal/bridge"
	"github.com/voxeldb/voxeldb/internal/test/pgtest"
	"github.com/voxeldb/voxeldb/internal/test/storetest"
	"github.com/voxeldb/voxeldb/store"
	"github.com/voxeldb/voxeldb/store/postgres"
)

// servers are a test's own. They listen on sockets in one folder, and are named by their ports.
type servers struct {
	t        *testing.T
	bin, dir string
	user     *syscall.Credential // nil unless the test runs as root, which a server refuses to
}

const primary, standby = "5432", "5433"

func startPrimary(t *testing.T) *servers {
	s := &servers{t: t, bin: os.Getenv("VOXELDB_POSTGRES_BIN")}
	if s.bin == "" {
		t.Skip("needs PostgreSQL's programs: run it under scripts/with-postgres.sh")
	}
	var err error
	s.dir, err = os.MkdirTemp("/tmp", "voxeldb-pg") //nolint:usetesting // a socket's path must be short, and open to the server's user
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		check(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		check(t, os.Chown(s.dir, uid, gid))
	}
	s.run("initdb", "-D", primary, "-U", "voxeldb", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	s.start(primary)
	return s
}

func (s *servers) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.user}
	return cmd
}

func (s *servers) run(program string, args ...string) {
	s.t.Helper()
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Errorf("%s: %v\n%s", program, err, out)
	}
}

// start does without fsync, which only a power cut needs.
func (s *servers) start(port string) {
	s.run("pg_ctl", "start", "-w", "-D", port, "-l", port+".log", "-o", fmt.Sprintf("-k %s -p %s -c listen_addresses='' -c fsync=off", s.dir, port))
	s.t.Cleanup(func() { _ = s.command("pg_ctl", "stop", "-D", port, "-m", "immediate").Run() }) // it may have been stopped
}

func (s *servers) crash(port string) { s.run("pg_ctl", "stop", "-D", port, "-m", "immediate") }

func (s *servers) startStandby() {
	s.run("pg_basebackup", "-h", s.dir, "-p", primary, "-U", "voxeldb", "-D", standby, "-R", "-c", "fast", "--no-sync")
	s.start(standby)
}

// url reaches whichever server takes writes.
func (s *servers) url() string {
	return fmt.Sprintf("user=voxeldb dbname=postgres host=%s,%[1]s port=%s,%s target_session_attrs=read-write", s.dir, primary, standby)
}

// signThrough commits and checkpoints without a pause until fail has ended, and a little longer.
func signThrough(t *testing.T, w *store.World, l ledger, fail func()) {
	l.sign(t, w, 1, 5)
	done := make(chan struct{})
	go func() { defer close(done); fail() }()
	defer func() { <-done }()
	for left := 5; left > 0; {
		l.sign(t, w, 1, 3)
		bridge.StartCheckpoint(w)
		select {
		case <-done:
			left--
		default:
		}
	}
}

func TestAWriterGoesOnWhenTheServerRestarts(t *testing.T) {
	t.Parallel()
	s, l := startPrimary(t), ledger{}
	w := open(t, s.url(), postgres.Cluster{}, &store.Options{CacheBytes: 1})
	signThrough(t, w, l, func() {
		s.crash(primary)
		s.start(primary)
	})
	storetest.Equal(t, "commits", l.verify(t, reader(t, s.url())), len(l))
}

func TestAWriterGoesOnWhenASynchronousStandbyIsPromoted(t *testing.T) {
	t.Parallel()
	s, l := startPrimary(t), ledger{}
	s.startStandby()
	pgtest.Exec(t, s.url(), `ALTER SYSTEM SET synchronous_standby_names = '*'`)
	s.run("pg_ctl", "reload", "-D", primary)
	pgtest.Await(t, s.url(), `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`)
	w := open(t, s.url(), postgres.Cluster{}, &store.Options{CacheBytes: 1})
	signThrough(t, w, l, func() {
		s.crash(primary)
		s.run("pg_ctl", "promote", "-w", "-D", standby)
	})
	storetest.Equal(t, "commits", l.verify(t, reader(t, s.url())), len(l))
}

// A server that is asked to cancel its wait for a standby answers that the statement succeeded.
func TestACommitThatNoStandbyHasIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	s := startPrimary(t)
	config, err := pgxpool.ParseConfig(s.url())
	check(t, err)
	config.ConnConfig.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Minute}
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	check(t, err)
	defer pool.Close()
	w, err := (&postgres.Cluster{Pool: pool, RetryTimeout: 2 * time.Second}).Open(t.Context(), "w", nil)
	check(t, err)
	defer func() { _ = w.Close() }()
	pgtest.Exec(t, s.url(), `ALTER SYSTEM SET synchronous_standby_names = '*'`)
	s.crash(primary)
	s.start(primary)
	wantErr(t, storetest.Err(sign(w, 1)), store.ErrOutcomeUnknown)
}

func TestAWriterStopsWhenAStandbyThatWasBehindIsPromoted(t *testing.T) {
	t.Parallel()
	s := startPrimary(t)
	w := open(t, s.url(), postgres.Cluster{}, nil)
	s.startStandby()
	s.crash(standby)
	ledger{}.sign(t, w, 1, 3)
	s.crash(primary)
	s.start(standby)
	s.run("pg_ctl", "promote", "-w", "-D", standby)
	wantErr(t, storetest.Err(sign(w, 1)), postgres.ErrDeposed)
}
