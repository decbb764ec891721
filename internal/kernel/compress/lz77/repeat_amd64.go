//go:build !purego

package lz77

// A PatternTable has, for each offset up to 16, the shuffle that repeats so many
// bytes, and then their greatest multiple that fits 16.
type PatternTable [17][32]uint8

// Patterns is what REPEAT in repeat_amd64.h looks up.
var Patterns = func() (t PatternTable) {
	for offset := 1; offset <= 16; offset++ {
		for i := range 16 {
			t[offset][i] = uint8(i % offset)
		}
		t[offset][16] = uint8(16 - 16%offset)
	}
	return t
}()
