//go:build !linux || purego

package publish

// exchange reports that this system cannot swap two paths in one step.
func exchange(a, b string) bool { return false }

// renameIfFree reports that this system cannot test and rename in one step.
func renameIfFree(from, to string) bool { return false }
