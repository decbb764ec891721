//go:build !purego

package gzip

import (
	"github.com/colophon/colophon/internal/kernel/compress/lz77"
	"github.com/colophon/colophon/internal/kernel/cpu"
)

func (d *decoder) fast() {
	if cpu.AVX2 && cpu.BMI2 {
		inflateAVX2(d, &lz77.Patterns)
	} else {
		d.fastGeneric()
	}
}

//go:noescape
func inflateAVX2(d *decoder, patterns *lz77.PatternTable)

// noDistances stands in for the table of distances after an entry without a length.
//
//lint:ignore U1000 the assembly reads it
var noDistances [1 << distanceBits]entry
