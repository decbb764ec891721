//go:build !amd64 || purego

package bitpack

func spreadWords[T Scalar]([]T, []uint64, int) bool { return false }
