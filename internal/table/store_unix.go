//go:build unix

package table

import (
	"os"
	"syscall"
)

// openOnDisk is os.Open in four fewer system calls: package os otherwise sets O_NONBLOCK on
// each file and clears it again. The flag does not affect the reads of a regular file.
func openOnDisk(name string) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return os.Open(name) // which waits for another process's lease
	}
	return file, nil
}
