package write

import "github.com/colophon/colophon/internal/format"

// WriterOptions say how to lay out a table. The zero value is the defaults.
// Columns are top-level, and named as in the schema given to [NewWriter].
type WriterOptions struct {
	// Compressor is "snappy", which is the default, "zstd" or "gzip".
	Compressor string

	// SortBy names the columns that the rows ascend by, most significant first.
	// The caller sorts and the writer checks. The order is that of vec.Comparer
	// with nulls first, except that a null in a column held as text (see
	// vec.IsText) compares as [NullMarker].
	SortBy []string
	// Inverted names sort columns whose pages get row ids.
	Inverted []string
	// Groups lists sets of flat columns to store row by row. Apache CarbonData
	// refuses such files.
	Groups [][]string
	// LongStrings names text columns that may hold over 32,000 bytes. Without it a
	// column may only if its first page has a long value.
	LongStrings []string

	// Limits; 0 means the default.
	PageRows        int   // at most 32,000
	PageBytes       int   // of a page's values, all columns together
	BlockletBytes   int64 // as stored
	BlockletRows    int64
	FileBytes       int64
	DictionaryLimit int   // values in a local dictionary; negative turns them off
	MemoryLimit     int64 // shrinks the blocklet

	// Concurrency is the most columns encoded at once; 0 means GOMAXPROCS.
	Concurrency int
	// Metadata, if not nil, is asked for the pairs of each data file's footer.
	Metadata func() ([]format.KeyValue, error)
	// SingleFile makes exactly one data file, of any size, and no index.
	SingleFile bool

	// Lossy stores the nearest thing to a value that the format cannot hold,
	// where there is one, in place of failing.
	Lossy bool
	// Notice, if set, is told once for each column whose type changes, or whose
	// name other programs will see changed in more than case.
	Notice func(message string)
}
