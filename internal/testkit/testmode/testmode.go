// Package testmode fits tests to the build and the flags that they run under.
package testmode

import "testing"

// NeedExactAllocations skips a test under the race detector, which makes pools
// forget at random, and under the purego tag, which copies strings.
func NeedExactAllocations(t testing.TB) {
	t.Helper()
	if !ExactAllocations {
		t.Skip("allocation counts do not hold under the race detector or purego")
	}
}

// Omits reports whether a long test leaves out its case i. Under -short it keeps
// every seventh, a stride that meets each shape that tests choose by i%2, i%3 or i%4.
// It is the one way to thin a test; one that cannot be thinned skips.
func Omits[T int | uint64](i T) bool { return testing.Short() && i%7 != 0 }
