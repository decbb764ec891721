//go:build !amd64 || purego

package bitpack

func packFront([]byte, []uint32, uint) int { return 0 }
