package write

import (
	"cmp"
	"maps"
	"runtime"
	"slices"

	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
)

const (
	defaultRowGroupBytes   = 64 << 20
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
	// textPageBytes is pageBytes for byte arrays.
	textPageBytes int64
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

func tuningFor(o *format.WriteOptions) tuning {
	t := forScans
	if len(o.SortBy) > 0 {
		t = forLookups
	}
	if o.PageBytes > 0 {
		t.pageBytes = int64(o.PageBytes)
		t.pageRows = max(t.pageRows, o.PageBytes/8)
	}
	t.textPageBytes = t.pageBytes
	if o.Codec == compress.Zstd && o.PageBytes == 0 && len(o.SortBy) == 0 {
		t.textPageBytes = roomyPageBytes // its matches reach that far, and each page must learn the text anew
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

// settle returns the options with their defaults, but that of PageBytes.
func settle(o format.WriteOptions) format.WriteOptions {
	o.RowGroupBytes = min(cmp.Or(o.RowGroupBytes, defaultRowGroupBytes), 1<<40)
	o.PageBytes = min(o.PageBytes, maxPageBytes/4)
	o.DictionaryBytes = min(cmp.Or(o.DictionaryBytes, defaultDictionaryBytes), maxDictionaryBytes)
	o.Concurrency = cmp.Or(o.Concurrency, runtime.GOMAXPROCS(0))
	return o
}

// configure gives the leaves their encodings and Bloom filters.
func (y *layout) configure(o *format.WriteOptions) error {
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
			return fault.InColumn(fault.Schema("the %v encoding does not apply to %v", format.EncodingNames[l.encoding], l.typ), l.name())
		}
	}
	for _, path := range o.Bloom {
		from, to, err := y.find(path)
		if err != nil {
			return err
		}
		for _, l := range y.leaves[from:to] {
			l.bloom = l.physical != parquet.TypeBoolean
			if !l.bloom && to-from == 1 {
				return fault.InColumn(fault.Schema("a bool column cannot have a Bloom filter"), path)
			}
		}
	}
	return nil
}

// direct returns how e stores the leaf's values when they are not in a
// dictionary, and whether e applies to them.
func (l *leaf) direct(e format.Encoding) (parquet.Encoding, bool) {
	switch {
	case e == format.Auto, e == format.Plain:
		return parquet.EncodingPlain, true
	case l.physical == parquet.TypeBoolean:
		return 0, false
	case e == format.Dictionary:
		return parquet.EncodingPlain, true
	case l.physical == parquet.TypeInt96:
		return 0, false
	case e == format.Delta && l.isBytes():
		return parquet.EncodingDeltaByteArray, true
	case e == format.Delta:
		return parquet.EncodingDeltaBinaryPacked, l.isInteger()
	case e == format.DeltaLength:
		return parquet.EncodingDeltaLengthByteArray, l.physical == parquet.TypeByteArray
	}
	return parquet.EncodingByteStreamSplit, e == format.ByteStreamSplit && l.physical != parquet.TypeByteArray
}
