package fault

import (
	"errors"
	"syscall"
)

// IsOutOfFiles reports whether err says that the process or the system has no more descriptors.
func IsOutOfFiles(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}
