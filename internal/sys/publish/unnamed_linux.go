//go:build !purego

package publish

import (
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// createUnnamed makes a file in dir that has no name, or returns nil if the file system cannot.
func createUnnamed(dir string) *os.File {
	const tmpfile = 0x400000 | syscall.O_DIRECTORY // O_TMPFILE of open(2)
	f, err := os.OpenFile(dir, os.O_WRONLY|tmpfile, 0o666)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(procPath(f)); err != nil {
		f.Close()
		return nil
	}
	return f
}

func procPath(f *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(f.Fd())) }

// link gives a file of createUnnamed an absolute path, unless that exists.
func link(f *os.File, path string) error {
	const followLink = 0x400 // AT_SYMLINK_FOLLOW of linkat(2)
	from, _ := syscall.BytePtrFromString(procPath(f))
	to, err := syscall.BytePtrFromString(path)
	if err != nil {
		return err
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_LINKAT, 0, uintptr(unsafe.Pointer(from)), 0, uintptr(unsafe.Pointer(to)), followLink, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
