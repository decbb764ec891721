//go:build unix

package publish

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives path the owner and group of old, and reports whether it has
// that group. Only the superuser can give a file away.
func keepOwner(path string, old fs.FileInfo) bool {
	stat := old.Sys().(*syscall.Stat_t)
	return os.Chown(path, int(stat.Uid), int(stat.Gid)) == nil || os.Chown(path, -1, int(stat.Gid)) == nil
}

// duplicate returns a file that shares the position and the flags of a descriptor.
func duplicate(descriptor int, name string) (*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	twin, err := syscall.Dup(descriptor)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(twin)
	return os.NewFile(uintptr(twin), name), nil
}
