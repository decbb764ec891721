package entropy

// CountBytes adds to counts how often each byte occurs in the first size bytes of
// every step bytes of b.
func CountBytes(counts *[256]uint32, b []byte, size, step int) {
	var part [4][256]uint32 // so that a run does not wait on one counter
	for ; len(b) > 0; b = b[min(step, len(b)):] {
		piece := b[:min(size, len(b))]
		for ; len(piece) >= 8; piece = piece[8:] {
			part[0][piece[0]]++
			part[1][piece[1]]++
			part[2][piece[2]]++
			part[3][piece[3]]++
			part[0][piece[4]]++
			part[1][piece[5]]++
			part[2][piece[6]]++
			part[3][piece[7]]++
		}
		for _, c := range piece {
			part[0][c]++
		}
	}
	for c := range counts {
		counts[c] += part[0][c] + part[1][c] + part[2][c] + part[3][c]
	}
}
