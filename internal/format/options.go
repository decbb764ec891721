package format

import (
	"slices"

	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
)

// WriteOptions say how to write a table. columnar.WriterOptions describes them. A
// size of 0 means the format's default, and paths are those of colpath.Find.
type WriteOptions struct {
	Codec compress.Codec
	Level compress.Level
	// AnyCodec is set if nobody asked for Codec, so that a copy may keep another.
	AnyCodec bool

	RowGroupBytes   int64
	PageBytes       int
	DictionaryBytes int
	FileBytes       int64
	MemoryLimit     int64
	Concurrency     int // 0 means GOMAXPROCS

	// SortBy is recorded as the order of the rows. The caller sorts them by vec.Comparer,
	// and places the nulls as [Writer.NullOrder] says. For the paths in Descending the order
	// is the reverse, with nulls last.
	SortBy     []string
	Descending map[string]bool

	Bloom       []string
	Inverted    []string
	Groups      [][]string
	LongStrings []string
	Encodings   map[string]Encoding
	Modern      bool
	PageV2      bool
	Encryption  *Encryption

	Lossy  bool
	Notice func(message string) // may be nil

	// Metadata, if not nil, is asked for the pairs of each footer as it is written.
	// A writer that is not a [Rewriter] passes nil.
	Metadata func(Storage) ([]KeyValue, error)
}

// An Encoding is a way to store a column's values. The public type has the same numbers.
type Encoding uint8

// The encodings.
const (
	Auto Encoding = iota
	Plain
	Dictionary
	Delta
	DeltaLength
	ByteStreamSplit
)

// EncodingNames are what messages call the encodings.
var EncodingNames = [...]string{
	Auto: "automatic", Plain: "plain", Dictionary: "dictionary", Delta: "delta",
	DeltaLength: "delta length", ByteStreamSplit: "byte stream split",
}

// A Feature is something that options can ask for, and a format may lack.
type Feature string

// The features.
const (
	Uncompressed     Feature = "uncompressed pages"
	LZ4              Feature = "LZ4 compression"
	TightCompression Feature = "tighter level of compression"
	BloomFilters     Feature = "Bloom filters"
	ChosenEncodings  Feature = "choice of encodings"
	DictionaryLimit  Feature = "limit on a dictionary's bytes"
	ModernEncodings  Feature = "modern encodings"
	PagesV2          Feature = "V2 pages"
	Encrypting       Feature = "encryption"
	InvertedIndexes  Feature = "inverted indexes"
	ColumnGroups     Feature = "column groups"
	LongStringType   Feature = "separate type for long strings"
	FileLimit        Feature = "limit on a file's bytes"
)

// Check refuses options that ask for more than the features of a driver. A driver
// lists what it has, so that it refuses a new feature until it learns of it.
func (o *WriteOptions) Check(d Driver, has ...Feature) error {
	for _, c := range []struct {
		feature Feature
		wanted  bool
	}{
		{Uncompressed, o.Codec == compress.None},
		{LZ4, o.Codec == compress.LZ4},
		{TightCompression, o.Level == compress.Tight},
		{BloomFilters, len(o.Bloom) > 0},
		{ChosenEncodings, len(o.Encodings) > 0},
		{DictionaryLimit, o.DictionaryBytes > 0},
		{ModernEncodings, o.Modern},
		{PagesV2, o.PageV2},
		{Encrypting, o.Encryption != nil},
		{InvertedIndexes, len(o.Inverted) > 0},
		{ColumnGroups, len(o.Groups) > 0},
		{LongStringType, len(o.LongStrings) > 0},
		{FileLimit, o.FileBytes > 0},
	} {
		if c.wanted && !slices.Contains(has, c.feature) {
			return fault.Unsupported("%s has no %s", d.Name(), c.feature)
		}
	}
	return nil
}
