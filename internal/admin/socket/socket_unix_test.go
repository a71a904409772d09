//go:build unix

package socket

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

func TestALinkShortensAPathWhereThereIsNoProc(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 200))
	st.Check(t, os.Mkdir(dir, 0o700))
	short, release, err := byLink(dir, len("/s"))
	st.Check(t, err)
	l, err := net.Listen("unix", short+"/s")
	st.Check(t, err)
	defer func() { _ = l.Close() }()
	release()
	st.WantErr(t, st.Err(os.Lstat(filepath.Dir(short))), os.ErrNotExist)

	short, release, err = byLink(dir+"/s", 0)
	st.Check(t, err)
	defer release()
	conn, err := net.Dial("unix", short)
	st.Check(t, err)
	st.Check(t, checkPeer(conn.(*net.UnixConn), os.Geteuid()))
	st.Check(t, conn.Close())
}

func TestOnlyRootAndTheGivenUsersAreTrusted(t *testing.T) {
	for user, want := range map[int]bool{0: true, 1000: true, 1001: false} {
		st.Equal(t, "trusted", trusted(user, []int{1000}), want)
	}
}

func TestLongNamesGetSocketsOfTheirOwn(t *testing.T) {
	stem := "/" + strings.Repeat("w", 250)
	st.Equal(t, "socket", Beside(stem), stem+".sock")
	if a, b := Beside(stem+"a.db"), Beside(stem+"b.db"); a == b || len(a) > 256 {
		t.Errorf("the sockets are %s and %s", a, b)
	}
}
