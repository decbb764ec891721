//go:build !purego

package zstd

import (
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/cpu"
)

func useAssembly() bool { return cpu.AVX2 && cpu.BMI2 }

func (s *seqDecoder) fast() {
	if useAssembly() {
		sequencesAVX2(s, &lookups)
	} else {
		s.fastGeneric()
	}
}

func huffmanRounds(table *huffmanTable, dst []byte, stride int, b []byte, pos *[4]int, rounds int) {
	if useAssembly() {
		huffmanRoundsBMI2(table, dst, stride, b, pos, rounds)
	} else {
		huffmanRoundsGeneric(table, dst, stride, b, pos, rounds)
	}
}

func (e *encoder) addShort(matches []lz77.Match) int {
	if useAssembly() {
		return addShortAVX2(e, matches, &shortLengths)
	}
	return e.addShortGeneric(matches)
}

func writeCodes(w *bitWriter, h *huffmanEncoder, src []byte) {
	if useAssembly() {
		writeCodesBMI2(w, h, src)
	} else {
		writeCodesGeneric(w, h, src)
	}
}

func writeCoded(w *bitWriter, tables *[fields]fseEncoder, state *[fields]uint32, seqs []coded) {
	if useAssembly() {
		writeCodedBMI2(w, tables, state, seqs)
	} else {
		writeCodedGeneric(w, tables, state, seqs)
	}
}

//go:noescape
func addShortAVX2(e *encoder, matches []lz77.Match, t *lengthTables) int

//go:noescape
func writeCodesBMI2(w *bitWriter, h *huffmanEncoder, src []byte)

//go:noescape
func writeCodedBMI2(w *bitWriter, tables *[fields]fseEncoder, state *[fields]uint32, seqs []coded)

//go:noescape
func sequencesAVX2(s *seqDecoder, t *lookupTables)

//go:noescape
func huffmanRoundsBMI2(table *huffmanTable, dst []byte, stride int, b []byte, pos *[4]int, rounds int)

// lookupTables are the constants of sequencesAVX2.
type lookupTables struct {
	// The recent offsets and a new one lie in a vector. By twice the offset value, up
	// to 4, plus 1 if there are no literals: how to reorder it, and what to add.
	recent   [10]struct{ order, add [4]int32 }
	patterns *lz77.PatternTable
	power    [32]uint32
	four     uint32
}

var lookups = func() (t lookupTables) {
	for i, order := range [...][4]int32{
		2: {0, 1, 2}, 3: {1, 0, 2},
		4: {1, 0, 2}, 5: {2, 0, 1},
		6: {2, 0, 1}, 7: {0, 0, 1},
		8: {3, 0, 1}, 9: {3, 0, 1},
	} {
		t.recent[i].order = order
	}
	t.recent[7].add[0] = -1
	t.recent[8].add[0] = -3
	t.recent[9].add[0] = -3
	t.patterns = &lz77.Patterns
	for i := range t.power {
		t.power[i] = 1 << i
	}
	t.four = 4
	return t
}()
