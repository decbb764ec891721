// Package must ends a test at an error that it does not expect.
package must

import (
	"errors"
	"testing"
)

// Get returns v, or panics with err.
func Get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Succeed ends the test if any of errs is not nil.
func Succeed(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
