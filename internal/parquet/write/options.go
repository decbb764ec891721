package write

import (
	"cmp"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strconv"

	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Options say how a file is written. A size of 0 means the default, and column
// paths are those of colpath.Find; the path of a nested column stands for all
// its leaves.
type Options struct {
	Codec compress.Codec
	Level compress.Level
	// AnyCodec lets a copied chunk keep another codec, if it is one that we write.
	AnyCodec bool

	RowGroupBytes   int64 // of values and levels before they are encoded
	PageBytes       int   // of a page before it is compressed
	DictionaryBytes int   // of a chunk's dictionary before it is compressed
	PageV2          bool
	// Modern allows the encodings that older engines lack, chosen or copied.
	Modern bool

	// Encodings overrides the choice of encoding, by column path.
	Encodings map[string]Encoding
	// Bloom lists the columns that get a Bloom filter.
	Bloom []string
	// SortBy is recorded as the order of the rows, which the caller sorts:
	// ascending by vec.Comparer, with nulls last.
	SortBy []string

	Encryption  *crypt.Options
	Concurrency int // 0 means GOMAXPROCS
}

// An Encoding is a way to store a column's values.
type Encoding uint8

// The encodings.
const (
	Auto            Encoding = iota
	Plain                    // any type
	Dictionary               // any type but bool; gives way to Plain at DictionaryBytes
	Delta                    // integers, and bytes by their common prefixes
	DeltaLength              // bytes of varying length
	ByteStreamSplit          // types of fixed width
)

func (e Encoding) String() string {
	if e > ByteStreamSplit {
		return "Encoding(" + strconv.Itoa(int(e)) + ")"
	}
	return [...]string{"automatic", "plain", "dictionary", "delta", "delta length", "byte stream split"}[e]
}

const (
	DefaultRowGroupBytes   = 64 << 20
	defaultDictionaryBytes = 1 << 20

	// By default a page of under fewRows rows may grow to roomyPageBytes, which
	// keeps the page index of large values small.
	roomyPageBytes = 1 << 20
	fewRows        = 256

	// maxPageBytes leaves a page's size within an int32 under every codec. It is
	// also the most that one row may have in one column.
	maxPageBytes       = 3 << 29
	maxDictionaryBytes = maxPageBytes / 8
)

// A tuning is the defaults for one way of reading a file.
type tuning struct {
	pageRows  int
	pageBytes int64
	// A dictionary over these sizes must save a fifth, and three fifths, of its chunk.
	smallDictionary, mediumDictionary int64
	// One over this size ends its row group, if it cannot give way to plain values.
	largestDictionary int
}

var (
	// forScans has pages large enough for the compressors' full speed. No dictionary is
	// over its medium size.
	forScans = tuning{pageRows: 32768, pageBytes: 320 << 10, smallDictionary: 256 << 10, mediumDictionary: maxDictionaryBytes, largestDictionary: 4 << 20}
	// forLookups is for sorted files. A lookup decompresses one page and the
	// dictionary of each column.
	forLookups = tuning{pageRows: 4096, pageBytes: 64 << 10, smallDictionary: 16 << 10, mediumDictionary: 128 << 10, largestDictionary: 1 << 20}
)

func (o *Options) tuning() tuning {
	t := forScans
	if len(o.SortBy) > 0 {
		t = forLookups
	}
	if o.PageBytes > 0 {
		t.pageBytes = int64(o.PageBytes)
		t.pageRows = max(t.pageRows, o.PageBytes/8)
	}
	return t
}

// codecs holds those that can be written.
var codecs = map[compress.Codec]parquet.CompressionCodec{
	compress.None:   parquet.CompressionCodecUncompressed,
	compress.Snappy: parquet.CompressionCodecSnappy,
	compress.Gzip:   parquet.CompressionCodecGzip,
	compress.Zstd:   parquet.CompressionCodecZstd,
	compress.LZ4:    parquet.CompressionCodecLZ4Raw,
}

// settle checks the options, and fills in the defaults but that of PageBytes.
func (o *Options) settle() error {
	if _, ok := codecs[o.Codec]; !ok {
		return fault.Unsupported("writing %v compression", o.Codec)
	}
	if o.RowGroupBytes < 0 || o.PageBytes < 0 || o.DictionaryBytes < 0 || o.Concurrency < 0 {
		return errors.New("a writer's sizes and concurrency cannot be negative")
	}
	o.RowGroupBytes = min(cmp.Or(o.RowGroupBytes, DefaultRowGroupBytes), 1<<40)
	o.PageBytes = min(o.PageBytes, maxPageBytes/4)
	o.DictionaryBytes = min(cmp.Or(o.DictionaryBytes, defaultDictionaryBytes), maxDictionaryBytes)
	o.Concurrency = min(cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0)), 1024)
	return nil
}

// apply gives the leaves their encodings and Bloom filters.
func (o *Options) apply(y *layout) error {
	// A path sorts before those below it, which therefore override it.
	for _, path := range slices.Sorted(maps.Keys(o.Encodings)) {
		from, to, err := y.find(path)
		if err != nil {
			return err
		}
		for _, l := range y.leaves[from:to] {
			l.encoding = o.Encodings[path]
		}
	}
	for _, l := range y.leaves {
		if _, ok := l.direct(l.encoding); !ok {
			return fault.InColumn(fault.Schema("the %v encoding does not apply to %v", l.encoding, l.typ), l.name())
		}
	}
	for _, path := range o.Bloom {
		from, to, err := y.find(path)
		if err != nil {
			return err
		}
		for _, l := range y.leaves[from:to] {
			if l.bloom = l.physical != parquet.TypeBoolean; !l.bloom && to-from == 1 {
				return fault.InColumn(fault.Schema("a bool column cannot have a Bloom filter"), path)
			}
		}
	}
	return nil
}

// direct returns how e stores the leaf's values when they are not in a
// dictionary, and whether e applies to them.
func (l *leaf) direct(e Encoding) (parquet.Encoding, bool) {
	switch {
	case e == Auto, e == Plain:
		return parquet.EncodingPlain, true
	case l.physical == parquet.TypeBoolean:
		return 0, false
	case e == Dictionary:
		return parquet.EncodingPlain, true
	case l.physical == parquet.TypeInt96:
		return 0, false
	case e == Delta && l.isBytes():
		return parquet.EncodingDeltaByteArray, true
	case e == Delta:
		return parquet.EncodingDeltaBinaryPacked, l.isInteger()
	case e == DeltaLength:
		return parquet.EncodingDeltaLengthByteArray, l.physical == parquet.TypeByteArray
	}
	return parquet.EncodingByteStreamSplit, e == ByteStreamSplit && l.physical != parquet.TypeByteArray
}
