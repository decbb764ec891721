//go:build !amd64 || purego

package bitpack

func unpackGroups(dst []uint32, src []byte, width int) (largest uint32) {
	return groupUnpackers[width](dst, src)
}

func unpackRuns(dst []uint32, src []byte, width int) (n, read int, largest uint32) {
	return unpackRunsGeneric(dst, src, width)
}
