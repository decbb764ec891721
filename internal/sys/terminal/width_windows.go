//go:build !purego

package terminal

import (
	"os"
	"syscall"
	"unsafe"
)

var screenInfo = syscall.NewLazyDLL("kernel32.dll").NewProc("GetConsoleScreenBufferInfo")

func askWidth(f *os.File) int {
	var info struct { // CONSOLE_SCREEN_BUFFER_INFO
		_                 [5]int16
		left, _, right, _ int16 // of the window
		_                 [2]int16
	}
	ok, _, _ := screenInfo.Call(f.Fd(), uintptr(unsafe.Pointer(&info)))
	if ok == 0 {
		return 0
	}
	return int(info.right-info.left) + 1
}
