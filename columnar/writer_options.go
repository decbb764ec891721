package columnar

import (
	"cmp"
	"runtime"

	"github.com/colophon/colophon/internal/carbon/encoding"
	carbonwrite "github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/table/extsort"
)

// A Format is a file format.
type Format uint8

// The formats.
const (
	Parquet Format = iota
	CarbonData
)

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

	// SortBy sorts the whole output by these columns, ascending, and records the
	// order in the file. Rows that tie keep their order.
	SortBy []string
	// MemoryLimit bounds the rows that are held for sorting and for the current
	// row group or blocklet. The default is 1 GiB.
	MemoryLimit int64
	// TempDir is where a sort puts the rows that do not fit in memory. The default
	// is the output's folder for [Create], and the system's for [NewWriter].
	TempDir string
	// Concurrency is the most goroutines that encode. It never changes the bytes
	// written. The default is GOMAXPROCS.
	Concurrency int

	// Lossy accepts values that would be refused. It rounds a time down to its
	// column's unit and a float to its column's width, stores text that is not
	// UTF-8 as it is, and stores the nearest thing to a value that CarbonData
	// cannot hold. It also lets [Writer.WriteTable] drop what gives values a meaning.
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
	// bytes. Any other column may only if one of its first values is that long.
	LongStrings []string
	// FileBytes is the size at which [Create] starts another CarbonData file.
	FileBytes int64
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

// check reports an option that makes no sense, or that the format lacks.
func (o *WriterOptions) check() error {
	switch {
	case o.Format > CarbonData:
		return fault.Unsupported("there is no format %d", o.Format)
	case o.Compression > LZ4:
		return fault.Unsupported("there is no compression %d", o.Compression)
	case min(o.RowGroupBytes, int64(o.PageBytes), int64(o.DictionaryBytes), o.FileBytes, o.MemoryLimit, int64(o.Concurrency)) < 0:
		return fault.Limit("a size or a count in the writer's options is negative")
	case o.Encryption != nil && o.Encryption.Keys == nil:
		return fault.Schema("encryption needs keys")
	}
	for _, option := range []struct {
		name string
		set  bool
		only Format
	}{
		{"uncompressed pages", o.Compression == Uncompressed, Parquet},
		{"LZ4 compression", o.Compression == LZ4, Parquet},
		{"tighter level of compression", o.Tight, Parquet},
		{"Bloom filters", len(o.Bloom) > 0, Parquet},
		{"choice of encodings", len(o.Encodings) > 0, Parquet},
		{"limit on a dictionary's bytes", o.DictionaryBytes > 0, Parquet},
		{"modern encodings", o.Modern, Parquet},
		{"V2 pages", o.PageV2, Parquet},
		{"encryption", o.Encryption != nil, Parquet},
		{"inverted indexes", len(o.Inverted) > 0, CarbonData},
		{"column groups", len(o.Groups) > 0, CarbonData},
		{"separate type for long strings", len(o.LongStrings) > 0, CarbonData},
		{"limit on a file's bytes", o.FileBytes > 0, CarbonData},
	} {
		if option.set && option.only != o.Format {
			return fault.Unsupported("%s has no %s", [...]string{"Parquet", "CarbonData"}[o.Format], option.name)
		}
	}
	for path, e := range o.Encodings {
		if e > ByteStreamSplit {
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

func (o *WriterOptions) codec() compress.Codec {
	return [...]compress.Codec{
		compress.Snappy, Uncompressed: compress.None, Snappy: compress.Snappy,
		Zstd: compress.Zstd, Gzip: compress.Gzip, LZ4: compress.LZ4,
	}[o.Compression]
}

func (o *WriterOptions) parquet() write.Options {
	p := write.Options{
		Codec: o.codec(), AnyCodec: o.Compression == 0, PageBytes: o.PageBytes, DictionaryBytes: o.DictionaryBytes,
		PageV2: o.PageV2, Modern: o.Modern, Bloom: o.Bloom, SortBy: o.SortBy, Concurrency: o.Concurrency,
	}
	if o.Tight {
		p.Level = compress.Tight
	}
	// A row group is held once as values and once encoded.
	limit, _ := o.memory()
	// A size that is left open lets row groups be copied.
	if p.RowGroupBytes = o.RowGroupBytes; cmp.Or(o.RowGroupBytes, write.DefaultRowGroupBytes) > limit/2 {
		p.RowGroupBytes = max(limit/2, 1)
	}
	for path, e := range o.Encodings {
		if p.Encodings == nil {
			p.Encodings = map[string]write.Encoding{}
		}
		p.Encodings[path] = [...]write.Encoding{
			write.Auto, Plain: write.Plain, Dictionary: write.Dictionary, Delta: write.Delta,
			DeltaLength: write.DeltaLength, ByteStreamSplit: write.ByteStreamSplit,
		}[e]
	}
	if e := o.Encryption; e != nil {
		p.Encryption = &crypt.Options{
			Keys: (*crypt.Keys)(e.Keys), FooterKeyMetadata: e.FooterKeyMetadata, ColumnKeyMetadata: e.ColumnKeyMetadata,
			CTR: e.CTR, PlaintextFooter: e.PlaintextFooter, WithholdAADPrefix: e.WithholdAADPrefix,
		}
	}
	return p
}

func (o *WriterOptions) carbon(singleFile bool) carbonwrite.WriterOptions {
	limit, _ := o.memory()
	return carbonwrite.WriterOptions{
		Compressor: o.codec().String(), SortBy: o.SortBy, Inverted: o.Inverted, Groups: o.Groups, LongStrings: o.LongStrings,
		PageBytes: o.PageBytes, BlockletBytes: o.RowGroupBytes, FileBytes: o.FileBytes, MemoryLimit: limit,
		Concurrency: o.Concurrency, SingleFile: singleFile, Lossy: o.Lossy, Notice: o.Notice,
	}
}

func (o *WriterOptions) sort() extsort.Options {
	_, limit := o.memory()
	s := extsort.Options{
		By: o.SortBy, MemoryLimit: limit, Concurrency: cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0)),
		Dir: o.TempDir, Encrypt: o.Encryption != nil,
	}
	if o.Format == CarbonData {
		s.NullsFirst, s.NullText = true, encoding.NullMarker
	}
	return s
}
