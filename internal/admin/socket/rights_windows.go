package socket

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/windows"
)

// restrictToUser gives the file at path an access list that names only this user, and is
// protected from inheriting its folder's. Connecting to a socket needs the right to write its file.
func restrictToUser(path string) error {
	user, err := currentUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;FA;;;" + user.String() + ")")
	if err != nil {
		return err
	}
	file, err := openTrusted(path, windows.WRITE_DAC)
	if err != nil {
		return err
	}
	const protectedList = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	err = windows.SetKernelObjectSecurity(file, protectedList, descriptor) // Under Wine, SetSecurityInfo adds the folder's rights.
	return errors.Join(err, windows.CloseHandle(file))
}

// openTrusted opens the file at path, without following it, to read its security descriptor
// and for any other access. It refuses a file whose owner is not [trusted].
func openTrusted(path string, access uint32) (windows.Handle, error) {
	file, err := openItself(path, windows.READ_CONTROL|access)
	if err != nil {
		return 0, err
	}
	owner, errOwner := ownerOf(file)
	user, errUser := currentUser()
	if err = errors.Join(errOwner, errUser); err == nil && !trusted(owner, user) {
		err = fmt.Errorf("%w: it belongs to user %v", fs.ErrPermission, owner)
	}
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(file))
	}
	return file, nil
}

// trusted reports whether a file's owner is user, or has the powers of root. The
// administrators own whatever an elevated process makes.
func trusted(owner, user *windows.SID) bool {
	return owner != nil && (owner.Equals(user) ||
		owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) || owner.IsWellKnown(windows.WinLocalSystemSid))
}

func ownerOf(file windows.Handle) (*windows.SID, error) {
	descriptor, err := windows.GetSecurityInfo(file, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return nil, err
	}
	owner, _, err := descriptor.Owner()
	return owner, err
}

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
}

// openItself opens a socket or a folder at an absolute path, and not what it leads to.
func openItself(path string, access uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(unlimited(path))
	if err != nil {
		return 0, err
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const flags = windows.FILE_FLAG_OPEN_REPARSE_POINT | windows.FILE_FLAG_BACKUP_SEMANTICS
	return windows.CreateFile(name, access, shared, nil, windows.OPEN_EXISTING, flags, 0)
}
