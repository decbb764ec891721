//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package publish

// lock does nothing on a system that cannot lock a folder.
func lock(string) (unlock func(), err error) { return func() {}, nil }
