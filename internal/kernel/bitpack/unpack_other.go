//go:build !amd64 || purego

package bitpack

func unpackGroups([]uint32, []byte, int) (n int, largest uint32) { return 0, 0 }
