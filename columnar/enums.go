package columnar

import (
	"fmt"

	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/table"
)

// A Format is a file format.
type Format uint8

// The formats.
const (
	Parquet Format = iota
	CarbonData
)

// String returns "Parquet" or "CarbonData".
func (f Format) String() string {
	if int(f) >= len(table.Drivers) {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return table.Drivers[f].Name()
}

// A Compression is a codec for pages. The zero value is the default, Snappy.
type Compression uint8

// The codecs. CarbonData has only Snappy, Zstd and Gzip.
const (
	Uncompressed Compression = iota + 1
	Snappy
	Zstd
	Gzip
	LZ4
)

var codecs = [...]compress.Codec{
	compress.Snappy, Uncompressed: compress.None, Snappy: compress.Snappy, Zstd: compress.Zstd, Gzip: compress.Gzip, LZ4: compress.LZ4,
}

// String returns the codec's name in lower case, or "default" for the zero value.
func (c Compression) String() string {
	switch {
	case c == 0:
		return "default"
	case int(c) >= len(codecs):
		return fmt.Sprintf("Compression(%d)", uint8(c))
	}
	return codecs[c].String()
}

// An Encoding is a way to store the values of a Parquet column. The zero value
// lets the writer choose from the data.
type Encoding uint8

// The encodings, and the types that each can store.
const (
	Plain           Encoding = iota + 1 // any
	Dictionary                          // any but bool; gives way to Plain at DictionaryBytes
	Delta                               // integers, and bytes by their common prefixes
	DeltaLength                         // bytes of varying length
	ByteStreamSplit                     // those of fixed width
)

// String returns the encoding's name in lower case, or "automatic" for the zero value.
func (e Encoding) String() string {
	if int(e) >= len(format.EncodingNames) {
		return fmt.Sprintf("Encoding(%d)", uint8(e))
	}
	return format.EncodingNames[e]
}
