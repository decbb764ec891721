//go:build !amd64 || purego

package wire

func manyInts[T ~int32 | int64](_ []byte, _ []T, p int) (int, int) { return 0, p }

func putManyInts[T ~int16 | ~int32 | int64](_ []byte, p int, _ []T) (int, int) { return 0, p }
