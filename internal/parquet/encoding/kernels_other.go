//go:build !amd64 || purego

package encoding

func copyValues(ends []int32, dst []byte, end int, src []byte) (count, read, newEnd int) {
	return copyValuesGeneric(ends, dst, end, src)
}

func joinBlocks([]byte, int, []byte, int) int { return 0 }
