//go:build !amd64 || purego

package filter

func orBetweenFast[T integer]([]uint64, []T, uint64, uint64) int { return 0 }

func xorAtLeastFast[T float32 | float64]([]uint64, []T, T) int { return 0 }
