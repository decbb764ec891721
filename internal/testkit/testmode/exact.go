//go:build !race && !purego

package testmode

// ExactAllocations is whether allocation counts hold in this build.
const ExactAllocations = true
