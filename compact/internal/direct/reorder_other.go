//go:build !purego && !amd64

package direct

// reorderBlocks leaves all to reorder.
func reorderBlocks(dst, src []byte, size int) int { return 0 }
