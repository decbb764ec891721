//go:build !purego

package bitpack

import (
	"unsafe"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// For each pattern of valid bits, these say which lane of 4 bytes each of 8 takes, or -1 for zero.
var (
	lanes32 = laneTable(8)
	lanes64 = laneTable(4)
)

func laneTable(values int) [][8]int8 {
	table := make([][8]int8, 1<<values)
	for pattern := range table {
		next := int8(0)
		for lane := range 8 {
			table[pattern][lane] = -1
			if pattern>>(lane*values/8)&1 != 0 {
				table[pattern][lane] = next
				next++
			}
		}
	}
	return table
}

// spreadWords does all of a Spread of n values to whole words, or reports that it cannot.
func spreadWords[T Scalar](s []T, valid []uint64, n int) bool {
	if !cpu.AVX2 || !cpu.BMI2 {
		return false
	}
	switch unsafe.Sizeof(s[0]) {
	case 4:
		spread32AVX2(unsafe.Pointer(&s[0]), &valid[0], len(s)/8, n, &lanes32[0])
	case 8:
		spread64AVX2(unsafe.Pointer(&s[0]), &valid[0], len(s)/8, n, &lanes64[0])
	default:
		return false
	}
	return true
}

//go:noescape
func spread32AVX2(s unsafe.Pointer, valid *uint64, groups, n int, lanes *[8]int8)

//go:noescape
func spread64AVX2(s unsafe.Pointer, valid *uint64, groups, n int, lanes *[8]int8)
