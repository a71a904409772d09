//go:build linux && (amd64 || arm64)

package intercept

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// passMark, as the sixth argument, lets a call through the filter. None of the
// filtered calls has that many.
const passMark = 0x766f7865

// program returns a filter that holds up the calls in kinds.
func program() []unix.SockFilter {
	const (
		load, jumpIfEqual, verdict = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K

		numberOffset, sixthArgumentOffset = 0, 56 // in struct seccomp_data
	)
	left := uint8(len(kinds))
	p := []unix.SockFilter{
		{Code: load, K: sixthArgumentOffset},
		{Code: jumpIfEqual, K: passMark, Jt: left + 1},
		{Code: load, K: numberOffset},
	}
	for number := range kinds {
		p = append(p, unix.SockFilter{Code: jumpIfEqual, K: uint32(number), Jt: left})
		left--
	}
	return append(p,
		unix.SockFilter{Code: verdict, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: verdict, K: unix.SECCOMP_RET_USER_NOTIF})
}

// A listener is the descriptor on which held calls arrive.
type listener uintptr

// listen filters every thread of the process.
func listen() (listener, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("prctl: %w", err)
	}
	// Without the last flag, a signal would restart a call that was already served.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC |
		unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	p := program()
	filter := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return 0, fmt.Errorf("seccomp: %w", errno)
	}
	return listener(fd), nil
}

// A request is a struct seccomp_notif.
type request struct {
	id     uint64
	_      [2]uint32
	number int32
	_      [3]uint32
	args   [6]uintptr
}

// A response is a struct seccomp_notif_resp.
type response struct {
	id           uint64
	value        uintptr
	negatedErrno int32
	_            uint32
}

func (l listener) receive() (r request) {
	for !l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r)) {
		r = request{}
	}
	return r
}

func (l listener) send(r response) {
	for !l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) {
		runtime.Gosched()
	}
}

// ioctl reports false if a signal got in the way, at either end.
func (l listener) ioctl(op uintptr, arg unsafe.Pointer) bool {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), op, uintptr(arg))
	if errno != 0 && errno != unix.EINTR && errno != unix.ENOENT {
		panic(fmt.Sprint("seccomp listener: ", errno))
	}
	return errno == 0
}
