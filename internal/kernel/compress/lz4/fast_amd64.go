//go:build !purego

package lz4

import (
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/cpu"
)

func decodeFast(dst, src []byte, d, s int) (int, int) {
	if cpu.AVX2 {
		return decodeAVX2(dst, src, d, s, &lz77.Patterns)
	}
	return decodeGeneric(dst, src, d, s)
}

//go:noescape
func decodeAVX2(dst, src []byte, d, s int, patterns *lz77.PatternTable) (dEnd, sEnd int)
