package socket

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	st "github.com/voxeldb/voxeldb/internal/test/storetest"
)

// wantPrivate checks that the access list of a file names this user, and no other but the system,
// which Wine adds to every list.
func wantPrivate(t *testing.T, path string) (protected bool) {
	t.Helper()
	file, err := openItself(path, windows.READ_CONTROL)
	st.Check(t, err)
	defer func() { st.Check(t, windows.CloseHandle(file)) }()
	descriptor, err := windows.GetSecurityInfo(file, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	st.Check(t, err)
	list, _, errList := descriptor.DACL()
	control, _, errControl := descriptor.Control()
	user, errUser := currentUser()
	st.Check(t, errors.Join(errList, errControl, errUser))
	var allowed []string
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		st.Check(t, windows.GetAce(list, i, &entry))
		if who := (*windows.SID)(unsafe.Pointer(&entry.SidStart)); !who.IsWellKnown(windows.WinLocalSystemSid) {
			allowed = append(allowed, who.String())
		}
	}
	st.Equal(t, "users in "+descriptor.String(), strings.Join(allowed, " "), user.String())
	return control&windows.SE_DACL_PROTECTED != 0
}

// publicFile makes a file in a folder that gives everyone every right.
func publicFile(t *testing.T) string {
	t.Helper()
	path := st.Path(t, "world.db")
	descriptor, err := windows.SecurityDescriptorFromString("D:(A;OICI;FA;;;WD)")
	st.Check(t, err)
	list, _, err := descriptor.DACL()
	st.Check(t, err)
	st.Check(t, windows.SetNamedSecurityInfo(filepath.Dir(path), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil))
	st.Check(t, os.WriteFile(path, nil, 0o666))
	return path
}

func TestARestrictedFileKeepsNoRightOfItsFolder(t *testing.T) {
	path := publicFile(t)
	st.Check(t, restrictToUser(path))
	wantPrivate(t, path)
	st.Check(t, checkOwner(path))
	st.WantErr(t, checkOwner(path+".missing"), ErrNoListener)
}

func TestTheSocketIsPrivateInAPublicFolder(t *testing.T) {
	world := publicFile(t)
	l, err := Listen(world)
	st.CheckServing(t, err)
	defer func() { st.Check(t, l.Close()) }()
	st.Equal(t, "the list is protected", wantPrivate(t, Beside(world)), true)
	conn, err := Dial(t.Context(), world)
	st.Check(t, err)
	st.Check(t, conn.Close())
}

// It uses TCP, so that it runs under Wine too.
func TestNobodyConnectsUntilASocketIsPrepared(t *testing.T) {
	var at string
	l, err := listenAfter(windows.AF_INET, &windows.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}, func(s windows.Handle) error {
		bound, err := windows.Getsockname(s)
		st.Check(t, err)
		at = fmt.Sprint("127.0.0.1:", bound.(*windows.SockaddrInet4).Port)
		st.WantErr(t, classify(st.Err(net.Dial("tcp", at))), ErrNoListener)
		return nil
	})
	st.Check(t, err)
	client, err := net.Dial("tcp", at)
	st.Check(t, err)
	st.Check(t, errors.Join(client.Close(), l.Close()))
}

func TestOnlyThisUserAndThoseAboveItAreTrusted(t *testing.T) {
	const me, other, administrators, system, users = "S-1-5-21-1-2-3-1001", "S-1-5-21-1-2-3-1002", "S-1-5-32-544", "S-1-5-18", "S-1-5-32-545"
	sid := func(text string) *windows.SID {
		s, err := windows.StringToSid(text)
		st.Check(t, err)
		return s
	}
	for owner, want := range map[string]bool{me: true, administrators: true, system: true, other: false, users: false} {
		st.Equal(t, owner+" is trusted", trusted(sid(owner), sid(me)), want)
	}
	st.Equal(t, "no owner is trusted", trusted(nil, sid(me)), false)
}

func TestALongPathHasAShortAddress(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 200), strings.Repeat("e", 200))
	st.Check(t, os.MkdirAll(dir, 0o777))
	path, other := Beside(filepath.Join(dir, strings.Repeat("w", 250)+"a.db")), Beside(filepath.Join(dir, strings.Repeat("w", 250)+"b.db"))
	st.Equal(t, "two worlds share a socket", path == other, false)
	short, release, err := address(path)
	st.Check(t, err)
	defer release()
	st.Equal(t, short+" fits", len(short) <= longestAddress, true)
	st.Check(t, os.WriteFile(short, []byte("here"), 0o666))
	st.Equal(t, "content", string(st.ReadFile(t, path)), "here")
	st.Check(t, restrictToUser(path))
}

func TestAJunctionLeadsToItsFolderAndGoesAlone(t *testing.T) {
	path := st.Path(t, "world.db")
	st.Check(t, os.WriteFile(path, []byte("here"), 0o666))
	junction, err := newJunction(filepath.Dir(path))
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skipf("there are no junctions here: %v", err)
	}
	st.Check(t, err)
	st.Equal(t, "content", string(st.ReadFile(t, filepath.Join(junction, "world.db"))), "here")
	st.Check(t, os.Remove(junction))
	st.WantErr(t, st.Err(os.Lstat(junction)), fs.ErrNotExist)
	st.Equal(t, "content", string(st.ReadFile(t, path)), "here")
}
