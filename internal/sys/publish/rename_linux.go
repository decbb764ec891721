//go:build !purego

package publish

import (
	"runtime"
	"syscall"
	"unsafe"
)

// The flags of renameat2(2).
const renameNoReplace, renameExchange = 1, 2

// exchange swaps two absolute paths in one step, and reports whether it could.
func exchange(a, b string) bool { return rename(a, b, renameExchange) }

// renameIfFree renames an absolute path unless the other exists, in one step, and
// reports whether it did.
func renameIfFree(from, to string) bool { return rename(from, to, renameNoReplace) }

func rename(a, b string, flags uintptr) bool {
	renameat2, known := map[string]uintptr{"amd64": 316, "386": 353, "arm64": 276, "s390x": 347}[runtime.GOARCH]
	from, errFrom := syscall.BytePtrFromString(a)
	to, errTo := syscall.BytePtrFromString(b)
	if !known || errFrom != nil || errTo != nil {
		return false
	}
	_, _, errno := syscall.Syscall6(renameat2, 0, uintptr(unsafe.Pointer(from)), 0, uintptr(unsafe.Pointer(to)), flags, 0)
	return errno == 0
}
