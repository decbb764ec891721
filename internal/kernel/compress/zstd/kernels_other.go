//go:build !amd64 || purego

package zstd

import "github.com/colophon/colophon/internal/kernel/compress/lz77"

func (s *seqDecoder) fast() { s.fastGeneric() }

func huffmanRounds(table *huffmanTable, dst []byte, stride int, b []byte, pos *[4]int, rounds int) {
	huffmanRoundsGeneric(table, dst, stride, b, pos, rounds)
}

// decodeSplit gains nothing without assembly, where four streams keep the processor busy.
func (h *huffmanDecoder) decodeSplit([]byte, *[4]backReader) (suits, ok bool) { return false, false }

func writeCodes(w *bitWriter, h *huffmanEncoder, src []byte) { writeCodesGeneric(w, h, src) }

func (e *encoder) addShort(matches []lz77.Match) int { return e.addShortGeneric(matches) }

func writeCoded(w *bitWriter, tables *[fields]fseEncoder, state *[fields]uint32, seqs []coded) {
	writeCodedGeneric(w, tables, state, seqs)
}
