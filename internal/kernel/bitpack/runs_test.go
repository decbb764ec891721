package bitpack

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// Package encoding checks the values. Here the twins must agree, also on bytes that are no runs.
func TestUnpackRunsEqualsItsTwin(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 5000 {
		width := round % 33
		var src []byte
		for range r.IntN(8) {
			header := r.IntN(1 << r.IntN(9))
			if r.IntN(20) == 0 {
				header = r.IntN(1 << 16)
			}
			src = binary.AppendUvarint(src, uint64(header))
			for range min(5000, []int{(width + 7) / 8, header / 2 * width}[header&1]) {
				src = append(src, byte(r.Uint32()))
			}
		}
		src = slices.Grow(src, groupReach)[:max(0, len(src)-r.IntN(3))]
		room := r.IntN(1 << r.IntN(13))
		got := make([]uint32, room+64)
		want := make([]uint32, room)
		n, read, largest := UnpackRuns(got[:room], src, width)
		wantN, wantRead, wantLargest := unpackRunsGeneric(want, src, width)
		if n != wantN || read != wantRead || largest != wantLargest || !slices.Equal(got[:n], want[:n]) || slices.Max(got[room:]) != 0 {
			t.Fatalf("width %d: %d values up to %d in %d bytes, want %d up to %d in %d", width, n, largest, read, wantN, wantLargest, wantRead)
		}
	}
}
