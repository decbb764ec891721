package columnar

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/table/extsort"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// WriterOptions say how a table is written. Nil, or a zero field, means the
// default. Columns are named as in [Query]. An option that the format lacks is
// an error.
type WriterOptions struct {
	Format      Format      // the default is Parquet
	Compression Compression // the default is Snappy
	// Tight makes Zstd and Gzip spend more time for a smaller Parquet file.
	Tight bool
	// RowGroupBytes is the size of a row group before it is encoded, or of a
	// blocklet as it is stored. The default is 64 MiB.
	RowGroupBytes int64
	// PageBytes is the size of a page before it is compressed. For CarbonData it
	// counts the same page of all the columns together.
	PageBytes int
	// Metadata is stored in the footer. The pairs ARROW:schema, pandas and geo are
	// first made true of the output, as [Writer.WriteTable] says.
	Metadata map[string]string
	// Exclusive makes [Create] fail, with an error that matches fs.ErrExist, in place
	// of replacing a file or a folder.
	Exclusive bool

	// PartitionBy makes the output a folder, with a key=value folder for each value of these
	// top-level columns, which the files then lack.
	PartitionBy []string
	// FileBytes makes the output a folder, and is about the size at which another file starts.
	// The default is 1 GiB, and 128 MiB for [Append].
	FileBytes int64
	// UniqueNames makes the output a folder whose files have names that no other writer takes, so
	// that several such folders can be moved into one. Each CarbonData file then has its own index.
	UniqueNames bool

	// SortBy sorts the whole output by these columns, and records the order in the file. A column
	// ascends, unless ":desc" follows its name. Rows that tie keep their order.
	SortBy []string
	// MemoryLimit bounds the rows that are held for sorting, for partitions and for the current
	// row group or blocklet. Parquet's columns and footer count too, and a file whose
	// footer outgrows the limit is an error that matches [ErrLimit]. The default is 1 GiB.
	MemoryLimit int64
	// TempDir is where a sort or a partitioned table puts the rows that do not fit in memory. The default
	// is the output's folder for [Create], and the system's for [NewWriter].
	TempDir string
	// Concurrency is the most goroutines that encode. It never changes the bytes
	// written. The default is GOMAXPROCS. For Parquet, each needs 16 MiB of MemoryLimit.
	Concurrency int

	// Lossy accepts values that would be refused. It rounds a Go float to its column's width, stores
	// text that is not UTF-8 or not JSON as it is, and stores the nearest thing to a value that
	// CarbonData or a partition's name cannot hold. It also lets [Writer.WriteTable] drop what
	// gives values a meaning.
	Lossy bool
	// Notice, if not nil, is told once of each column that the format stores under
	// another name or type.
	Notice func(message string)

	// Bloom lists the Parquet columns that get a Bloom filter.
	Bloom []string
	// Modern lets the Parquet writer choose the DELTA encodings and
	// BYTE_STREAM_SPLIT, which often make a file smaller. Spark 3.3 and earlier
	// and fastparquet refuse or misread them.
	Modern bool
	// Encodings overrides the writer's choice for Parquet columns, with or without Modern.
	Encodings map[string]Encoding
	// DictionaryBytes is the size at which a Parquet chunk's dictionary stops
	// growing. The default is 1 MiB.
	DictionaryBytes int
	// PageV2 writes Parquet's second version of data pages.
	PageV2 bool
	// Encryption, if not nil, encrypts a Parquet file.
	Encryption *Encryption
	// Decrypt lets [Writer.WriteTable] leave readable what its table has encrypted.
	Decrypt bool

	// Inverted lists the CarbonData columns, among SortBy, that get an inverted index.
	Inverted []string
	// Groups lists sets of flat CarbonData columns that are each stored row by row
	// in one chunk. Apache CarbonData refuses such files.
	Groups [][]string
	// LongStrings lists CarbonData columns that may have values of more than 32,000
	// bytes. Any other column may only if one of its first values has more than 8,000.
	LongStrings []string
}

// Encryption says how to encrypt a Parquet file. The columns that Keys.Columns or
// ColumnKeyMetadata names get keys of their own, and the footer's key encrypts all
// others. Only under PlaintextFooter, and if some column is named, do those stay plain.
type Encryption struct {
	Keys *Keys
	// FooterKeyMetadata and ColumnKeyMetadata are stored in the clear, for a
	// reader's [Keys.Lookup].
	FooterKeyMetadata []byte
	ColumnKeyMetadata map[string][]byte
	// CTR chooses AES_GCM_CTR_V1, which does not authenticate the pages' data.
	CTR bool
	// PlaintextFooter signs the footer and leaves it readable, so that columns
	// can be left plain for readers that have no key.
	PlaintextFooter bool
	// WithholdAADPrefix keeps Keys.AADPrefix out of the file, so readers must supply it.
	WithholdAADPrefix bool
}

// check reports an option that makes no sense in any format.
func (o *WriterOptions) check() error {
	switch {
	case int(o.Format) >= len(table.Drivers):
		return fault.Unsupported("there is no format %d", o.Format)
	case int(o.Compression) >= len(codecs):
		return fault.Unsupported("there is no compression %d", o.Compression)
	case min(o.RowGroupBytes, int64(o.PageBytes), int64(o.DictionaryBytes), o.FileBytes, o.MemoryLimit, int64(o.Concurrency)) < 0:
		return fault.Limit("a size or a count in the writer's options is negative")
	case o.Encryption != nil && o.Encryption.Keys == nil:
		return fault.Schema("encryption needs keys")
	}
	for path, e := range o.Encodings {
		if int(e) >= len(format.EncodingNames) {
			return fault.InColumn(fault.Unsupported("there is no encoding %d", e), path)
		}
	}
	return nil
}

// memory divides the limit between the format's writer and the sort.
func (o *WriterOptions) memory() (encoding, sorting int64) {
	limit := memory.NewBudget(o.MemoryLimit).Limit()
	if len(o.SortBy) > 0 {
		sorting = limit / 2
	}
	return limit - sorting, sorting
}

// order takes the directions off SortBy.
func (o *WriterOptions) order(s column.Schema) (paths []string, descending map[string]bool) {
	descending = map[string]bool{}
	for _, key := range o.SortBy {
		path, descends := splitDirection(s, key)
		paths = append(paths, path)
		descending[path] = descends
	}
	return paths, descending
}

// splitDirection takes a column whose name ends like a direction for just that column.
func splitDirection(s column.Schema, key string) (path string, descends bool) {
	_, missing := colpath.Find(s, key)
	colon := strings.LastIndexByte(key, ':')
	direction := strings.ToLower(key[colon+1:])
	if missing == nil || colon < 0 || direction != "asc" && direction != "desc" {
		return key, false
	}
	return key[:colon], direction == "desc"
}

// forDriver returns the options that are the format's concern.
func (o *WriterOptions) forDriver(s column.Schema) *format.WriteOptions {
	limit, _ := o.memory()
	d := &format.WriteOptions{
		Codec: codecs[o.Compression], AnyCodec: o.Compression == 0,
		RowGroupBytes: o.RowGroupBytes, PageBytes: o.PageBytes, DictionaryBytes: o.DictionaryBytes, FileBytes: o.FileBytes,
		MemoryLimit: limit, Concurrency: o.Concurrency,
		Bloom: o.Bloom, Inverted: o.Inverted, Groups: o.Groups, LongStrings: o.LongStrings,
		Encodings: map[string]format.Encoding{}, Modern: o.Modern, PageV2: o.PageV2,
		Lossy: o.Lossy, Notice: o.Notice,
	}
	d.SortBy, d.Descending = o.order(s)
	if o.Tight {
		d.Level = compress.Tight
	}
	for path, e := range o.Encodings {
		d.Encodings[path] = format.Encoding(e)
	}
	if e := o.Encryption; e != nil {
		d.Encryption = &format.Encryption{
			Keys: (*format.Keys)(e.Keys), FooterKeyMetadata: e.FooterKeyMetadata, ColumnKeyMetadata: e.ColumnKeyMetadata,
			CTR: e.CTR, PlaintextFooter: e.PlaintextFooter, WithholdAADPrefix: e.WithholdAADPrefix,
		}
	}
	return d
}

// forSort returns how to sort rows of s for out. dir is where the output is, if anywhere.
func (o *WriterOptions) forSort(s column.Schema, out format.Writer, dir string) extsort.Options {
	_, limit := o.memory()
	sort := extsort.Options{
		MemoryLimit: limit, Concurrency: cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0)),
		Dir: cmp.Or(o.TempDir, dir), Encrypt: o.Encryption != nil,
	}
	sort.By, sort.Descending = o.order(s)
	sort.NullsFirst, sort.NullText = out.NullOrder()
	return sort
}
