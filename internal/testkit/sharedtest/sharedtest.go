// Package sharedtest finds the public test files, which live in a folder named
// shared beside the repository.
package sharedtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Find returns the path of the shared folder, or "" if there is none.
func Find() string {
	dir, err := os.Getwd()
	if err != nil {
		return ""
	}
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		shared := filepath.Join(parent, "shared")
		if _, err := os.Stat(filepath.Join(shared, "parquet", "corpus")); err == nil {
			return shared
		}
	}
	return ""
}

// Path joins elem to the shared folder. Without that folder it skips the test,
// or fails it when the CI environment variable is set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	shared := Find()
	if shared == "" {
		Missing(t, "../shared")
	}
	return filepath.Join(append([]string{shared}, elem...)...)
}

// Missing skips the test for want of what, or fails it when the CI environment
// variable is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI is set", what)
	}
	t.Skipf("%s is missing", what)
}
