//go:build !amd64 || purego

package snappy

import "github.com/colophon/colophon/internal/kernel/compress/lz77"

func decodeFast(dst, src []byte, d, s int) (int, int) { return decodeGeneric(dst, src, d, s) }

func emitFast(dst, src []byte, matches []lz77.Match, d, s int) (_, _, n int) {
	return emitGeneric(dst, src, matches, d, s)
}
