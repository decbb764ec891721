package write

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/memory"
)

// Defaults and ceilings of the writer's limits.
const (
	defaultPageBytes     = 32 << 20
	defaultBlockletBytes = 64 << 20
	defaultFileBytes     = 1 << 30
	defaultDictionary    = 10_000
	maxBlockletBytes     = 512 << 20 // a page's offset has 32 bits
	maxRowBytes          = 256 << 20

	// A lookup decompresses one page of each column and, the first time, reads the
	// headers of all the pages in its blocklet. So a table that is laid out for
	// lookups gets small ones of both. Smaller pages than these compress worse, but
	// the page of a column group holds many columns.
	sortedPageRows, sortedBlockletRows   = 10_000, 160_000
	groupedPageRows, groupedBlockletRows = 2000, 64_000
)

// Options say how to lay out a table. The columns that they name are top-level.
type Options struct {
	format.WriteOptions

	// These limits follow from the layout unless they are set.
	PageRows        int // at most 32,000
	BlockletRows    int64
	DictionaryLimit int // values in a local dictionary; negative turns them off

	// SingleFile makes exactly one data file, of any size, and no index.
	SingleFile bool
}

// settle fills in the defaults.
func (o *Options) settle() {
	// Sort columns ascend, so the file says nothing from the first key that does not.
	if i := slices.IndexFunc(o.SortBy, func(name string) bool { return o.Descending[name] }); i >= 0 {
		o.SortBy = o.SortBy[:i]
	}
	if len(o.SortBy)+len(o.Groups) > 0 && o.PageRows == 0 {
		pageRows, blockletRows := sortedPageRows, sortedBlockletRows
		if len(o.Groups) > 0 {
			pageRows, blockletRows = groupedPageRows, groupedBlockletRows
		}
		o.PageRows = pageRows
		if o.RowGroupBytes == 0 && o.BlockletRows == 0 {
			o.BlockletRows = int64(blockletRows)
		}
	}
	o.MemoryLimit = cmp.Or(o.MemoryLimit, memory.DefaultLimit(0))
	o.FileBytes = cmp.Or(o.FileBytes, defaultFileBytes)
	o.RowGroupBytes = min(cmp.Or(o.RowGroupBytes, defaultBlockletBytes), maxBlockletBytes, o.MemoryLimit/4, o.FileBytes)
	o.BlockletRows = min(cmp.Or(o.BlockletRows, math.MaxInt32), math.MaxInt32)
	o.PageRows = min(cmp.Or(o.PageRows, encoding.MaxPageRows), encoding.MaxPageRows)
	o.PageBytes = int(min(cmp.Or(int64(o.PageBytes), defaultPageBytes), o.MemoryLimit/16, o.RowGroupBytes))
	o.DictionaryLimit = min(cmp.Or(o.DictionaryLimit, defaultDictionary), 1<<(8*encoding.CodeBytes-1))
	o.Concurrency = cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0))
}
