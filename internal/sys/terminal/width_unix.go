//go:build !purego && (linux || darwin || freebsd || netbsd || dragonfly)

package terminal

import (
	"os"
	"syscall"
	"unsafe"
)

func askWidth(f *os.File) int {
	var size struct{ rows, columns, _, _ uint16 } // struct winsize, which a failure leaves zero
	syscall.Syscall(syscall.SYS_IOCTL, f.Fd(), syscall.TIOCGWINSZ, uintptr(unsafe.Pointer(&size)))
	return int(size.columns)
}
