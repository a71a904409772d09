//go:build unix && !linux && !darwin && !freebsd

package socket

import "errors"

func peerUser(int) (int, error) { return 0, errors.ErrUnsupported }

func byDescriptor(string) (short string, release func(), ok bool) { return "", nil, false }
