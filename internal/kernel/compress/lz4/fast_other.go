//go:build !amd64 || purego

package lz4

func decodeFast(dst, src []byte, d, s int) (int, int) { return decodeGeneric(dst, src, d, s) }
