//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package publish

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// lock keeps other writers from replacing the folder that is at path now. It does not wait
// long, since the holder may be the flock(1) that runs this program.
func lock(path string) (unlock func(), err error) {
	for range 200 {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		isBusy := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK
		locked, _ := f.Stat()
		now, _ := os.Stat(path)
		if !isBusy && os.SameFile(locked, now) {
			return func() { f.Close() }, nil
		}
		f.Close()
		time.Sleep(25 * time.Millisecond)
	}
	return nil, errors.New("another process holds a lock on the folder")
}
