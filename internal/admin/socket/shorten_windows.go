package socket

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// longestName leaves room in an address for a short path of the folder. Only the folder
// can be given another name, since a symbolic link needs a privilege.
const longestName = 40

// address returns a name for the socket at an absolute path that fits in a socket address.
// It is valid until release is called.
func address(path string) (short string, release func(), err error) {
	dir, name := filepath.Split(path)
	for _, short := range []string{path, filepath.Join(dosPath(dir), name)} {
		if len(short) <= longestAddress {
			return short, func() {}, nil
		}
	}
	junction, err := newJunction(dir)
	if err == nil {
		short, release = filepath.Join(junction, name), func() { _ = os.Remove(junction) }
		if len(short) <= longestAddress {
			return short, release, nil
		}
		release()
		err = errors.New("the path of the temporary folder is too long too")
	}
	//nolint:errorlint // a missing temporary folder must not be mistaken for a missing socket
	return "", nil, fmt.Errorf("%w: the path is too long for a socket, and no shorter one could be made: %v; set TMP, or move the world", errors.ErrUnsupported, err)
}

// dosPath returns an absolute path in names like PROGRA~1, as far as its drive keeps them.
func dosPath(path string) string {
	long, err := windows.UTF16PtrFromString(unlimited(path))
	if err != nil {
		return path
	}
	var short [windows.MAX_PATH]uint16
	if n, err := windows.GetShortPathName(long, &short[0], windows.MAX_PATH); err != nil || n >= windows.MAX_PATH {
		return path
	}
	return strings.TrimPrefix(windows.UTF16ToString(short[:]), unlimitedPrefix)
}

// newJunction makes a temporary folder that leads to target. Removing it leaves target alone.
func newJunction(target string) (string, error) {
	junction, err := os.MkdirTemp(dosPath(os.TempDir()), "voxeldb")
	if err != nil {
		return "", err
	}
	folder, err := openItself(junction, windows.GENERIC_WRITE)
	if err == nil {
		data := mountPoint(target)
		err = windows.DeviceIoControl(folder, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, new(uint32), nil)
		err = errors.Join(err, windows.CloseHandle(folder))
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(junction))
	}
	return junction, nil
}

// mountPoint returns the REPARSE_DATA_BUFFER of a junction to target.
func mountPoint(target string) []byte {
	name := utf16.Encode([]rune(`\??\` + filepath.Clean(target)))
	size := uint16(2 * len(name))
	body := []uint16{0, size, size + 2, 0}     // the offset and size of the name, and of an empty one to display
	body = append(append(body, name...), 0, 0) // each name ends in a zero
	data := binary.LittleEndian.AppendUint32(nil, windows.IO_REPARSE_TAG_MOUNT_POINT)
	for _, word := range append([]uint16{uint16(2 * len(body)), 0}, body...) {
		data = binary.LittleEndian.AppendUint16(data, word)
	}
	return data
}

const unlimitedPrefix = `\\?\`

// unlimited returns an absolute path on a drive in the form that may have over 260 characters.
func unlimited(path string) string {
	if strings.HasPrefix(path, `\\`) {
		return path
	}
	return unlimitedPrefix + filepath.Clean(path)
}
