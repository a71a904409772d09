//go:build !unix

package socket

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
)

// On these systems, a file mode cannot keep other users away from a socket.
var errUnsupported = fmt.Errorf("%w: there is no admin socket on %s", errors.ErrUnsupported, runtime.GOOS)

// Listen returns an [errors.ErrUnsupported].
func Listen(string) (net.Listener, error) { return nil, errUnsupported }

// Dial returns an [errors.ErrUnsupported].
func Dial(context.Context, string) (net.Conn, error) { return nil, errUnsupported }
