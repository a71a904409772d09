//go:build linux && (amd64 || arm64)

package intercept

import (
	"sync"

	"golang.org/x/sys/unix"
)

// A Kind is what a call does.
type Kind string

// The kinds. Plain write(2) is not among them, because Go's runtime makes that
// call where it cannot wait for a goroutine.
const (
	Write    Kind = "write"
	Truncate Kind = "truncate"
	Sync     Kind = "sync"
	Name     Kind = "name" // a link or a rename
)

var kinds = map[int32]Kind{
	unix.SYS_PWRITE64: Write, unix.SYS_FTRUNCATE: Truncate,
	unix.SYS_FSYNC: Sync, unix.SYS_FDATASYNC: Sync,
	unix.SYS_LINKAT: Name, unix.SYS_RENAMEAT: Name, unix.SYS_RENAMEAT2: Name,
}

// A Call is a system call whose thread is waiting.
type Call struct {
	Kind   Kind
	FD     int   // unless it is a Name
	Offset int64 // of a Write
	Size   int64 // of a Write, or of the file after a Truncate

	request request
}

func parse(r request) Call {
	c := Call{Kind: kinds[r.number], FD: int(r.args[0]), request: r}
	switch c.Kind {
	case Write:
		c.Size, c.Offset = int64(r.args[2]), int64(r.args[3])
	case Truncate:
		c.Size = int64(r.args[1])
	}
	return c
}

// Do makes the call. A Write writes only the first c.Size bytes.
func (c Call) Do() unix.Errno {
	a := c.request.args
	if c.Kind == Write {
		a[2] = uintptr(c.Size)
	}
	n, _, errno := unix.Syscall6(uintptr(c.request.number), a[0], a[1], a[2], a[3], a[4], passMark)
	if errno == 0 && c.Kind == Write && n != a[2] {
		return unix.ENOSPC
	}
	return errno
}

// A Handler decides the outcome of each intercepted call, one at a time.
// It must change no
// file except through [Call.Do].
type Handler func(Call) unix.Errno

var (
	mu      sync.Mutex // held through each call
	handler Handler    = Call.Do
)

// Start begins to intercept, if it has not already. It fails where the kernel
// or a sandbox does not allow that.
var Start = sync.OnceValue(func() error {
	l, err := listen()
	if err == nil {
		go serve(l)
	}
	return err
})

// Handle gives every later call to h. [Call.Do] is the handler that changes nothing.
func Handle(h Handler) {
	mu.Lock()
	defer mu.Unlock()
	handler = h
}

func serve(l listener) {
	for {
		c := parse(l.receive())
		mu.Lock()
		r := response{id: c.request.id, negatedErrno: -int32(handler(c))}
		mu.Unlock()
		if c.Kind == Write && r.negatedErrno == 0 {
			r.value = uintptr(c.Size)
		}
		l.send(r)
	}
}
