package read_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

const (
	plain = parquet.EncodingPlain
	coded = parquet.EncodingRLEDictionary
	delta = parquet.EncodingDeltaBinaryPacked
)

var (
	int32s = leaf(required, parquet.TypeInt32)
	// 7 5 3 1 2 3 4 5: a first value, then differences of 2 bits above -2.
	deltaPage = dataPage(8, delta, "8001 04 08 0e  03 02000000 c03f000000000000")
	twoCodes  = dictionaryPage(2, "0a000000 14000000")
)

// Each page's state is its own: every case is read twice over, in batches that
// divide nothing, and from every row.
func TestPagesEncodedByHand(t *testing.T) {
	bitPacked := func(h *parquet.PageHeader) {
		h.DataPageHeader.DefinitionLevelEncoding, h.DataPageHeader.RepetitionLevelEncoding = parquet.EncodingBitPacked, parquet.EncodingBitPacked
	}
	for name, c := range map[string]struct {
		leaf  parquet.SchemaElement
		pages []page
		want  string
	}{
		"delta":                  {int32s, []page{deltaPage}, "7 5 3 1 2 3 4 5"},
		"delta that wraps":       {int32s, []page{dataPage(2, delta, "8001 04 02 feffffff0f  02 00000000")}, "2147483647 -2147483648"},
		"delta of one value":     {int32s, []page{dataPage(1, delta, "8001 04 01 05")}, "-3"},
		"delta lengths":          {text(required), []page{dataPage(2, parquet.EncodingDeltaLengthByteArray, "8001 04 02 04  02 00000000 'abcde'")}, `"ab" "cde"`},
		"delta prefixes":         {text(required), []page{dataPage(2, parquet.EncodingDeltaByteArray, "8001 04 02 00 04 00000000  8001 04 02 08 03 00000000 'axisle'")}, `"axis" "axle"`},
		"split":                  {int32s, []page{dataPage(2, parquet.EncodingByteStreamSplit, "0102 0001 0000 0000")}, "1 258"},
		"plain bools":            {leaf(required, parquet.TypeBoolean), []page{dataPage(3, plain, "05")}, "true false true"},
		"runs of bools":          {leaf(required, parquet.TypeBoolean), []page{dataPage(4, parquet.EncodingRLE, "04000000 0401 0302")}, "true true false true"},
		"codes, then fallback":   {int32s, []page{twoCodes, dataPage(3, coded, "01 03 05"), dataPage(1, plain, "1e000000")}, "20 10 20 30"},
		"codes of no bits":       {int32s, []page{twoCodes, dataPage(3, coded, "00 06")}, "10 10 10"},
		"a page of only nulls":   {text(optional), []page{dataPage(2, plain, "02000000 0400"), dataPage(2, plain, "02000000 0302 01000000 'a'")}, `null null null "a"`},
		"an empty page":          {int32s, []page{dataPage(0, plain, ""), dataPage(1, plain, "01000000")}, "1"},
		"bit-packed levels":      {leaf(optional, parquet.TypeInt32), []page{dataPage(9, plain, "a080 01000000 02000000 03000000").with(bitPacked)}, "1 null 2 null null null null null 3"},
		"bit-packed repetitions": {leaf(repeated, parquet.TypeInt32), []page{dataPage(4, plain, "40 d0 01000000 02000000 03000000").with(bitPacked)}, "[1,2] [] [3]"},
		"a row over two pages": {leaf(repeated, parquet.TypeInt32), []page{
			dataPage(1, plain, "02000000 0200 02000000 0201 01000000"), dataPage(2, plain, "02000000 0301 02000000 0401 02000000 03000000"),
		}, "[1,2] [3]"},
	} {
		want := strings.Fields(c.want + " " + c.want)
		again := slices.DeleteFunc(slices.Clone(c.pages), func(p page) bool { return p.DataPageHeader == nil })
		file := handmade{c.leaf, int64(len(want)), slices.Concat(c.pages, again), nil}.bytes()
		for _, size := range []int{1, 3, 1000} {
			for offset := range want {
				got, err := values(t, file, scan.Query{BatchRows: size, Offset: int64(offset)})
				if want := strings.Join(want[offset:], " "); err != nil || got != want {
					t.Errorf("%s, from row %d in batches of %d: got %s, %v; want %s", name, offset, size, got, err, want)
				}
			}
		}
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func inChunk(change func(c *parquet.ColumnMetaData)) func(*parquet.FileMetaData) {
	return func(m *parquet.FileMetaData) { change(m.RowGroups[0].Columns[0].MetaData) }
}

func TestPagesThatLie(t *testing.T) {
	one := func() page { return dataPage(1, plain, "01000000") }
	codec := func(c parquet.CompressionCodec) func(*parquet.FileMetaData) {
		return inChunk(func(m *parquet.ColumnMetaData) { m.Codec = c })
	}
	huge := func(h *parquet.PageHeader) { h.UncompressedPageSize = math.MaxInt32 }
	for _, c := range []struct {
		file handmade
		kind error
		says string
	}{
		{handmade{int32s, 1, []page{twoCodes, dataPage(1, coded, "02 02 02")}, nil}, fault.ErrCorrupt, "index 2 is outside a dictionary of 2"},
		{handmade{int32s, 9, []page{twoCodes, dataPage(9, coded, "01 03 05")}, nil}, fault.ErrCorrupt, "ends before"},
		{handmade{int32s, 1, []page{twoCodes, dataPage(1, coded, "21 02 00")}, nil}, fault.ErrCorrupt, "33 bits"},
		{handmade{int32s, 1, []page{dataPage(1, coded, "01 02 00")}, nil}, fault.ErrCorrupt, "needs a dictionary"},
		{handmade{int32s, 1, []page{dictionaryPage(math.MaxInt32, "00"), dataPage(1, coded, "01 02 00")}, nil}, fault.ErrCorrupt, "claims 2147483647 entries"},
		{handmade{int32s, 2, []page{one(), twoCodes, one()}, nil}, fault.ErrCorrupt, "not the chunk's first"},
		{handmade{int32s, 2, []page{dataPage(2, plain, "01000000")}, nil}, fault.ErrCorrupt, "ends before"},
		{handmade{text(required), 1, []page{dataPage(1, plain, "ffffff7f 'a'")}, nil}, fault.ErrCorrupt, "ends before"},
		{handmade{text(required), 1, []page{dataPage(1, parquet.EncodingDeltaByteArray, "8001 04 01 02  8001 04 01 02 'a'")}, nil}, fault.ErrCorrupt, "prefix"},
		{handmade{int32s, 2, []page{dataPage(2, delta, "00 00 02 00")}, nil}, fault.ErrCorrupt, "block"},
		{handmade{leaf(optional, parquet.TypeInt32), 1, []page{dataPage(1, plain, "02000000 0202 01000000")}, nil}, fault.ErrCorrupt, "level"},
		{handmade{leaf(repeated, parquet.TypeInt32), 1, []page{dataPage(1, plain, "02000000 0201 02000000 0201 01000000")}, nil}, fault.ErrCorrupt, "middle of a row"},
		{handmade{text(required), 1, []page{dataPage(1, delta, "00")}, nil}, fault.ErrCorrupt, "cannot hold"},
		{handmade{int32s, 1, []page{dataPage(1, 99, "00")}, nil}, errors.ErrUnsupported, "not known"},
		{handmade{int32s, 1, []page{one().with(func(h *parquet.PageHeader) { h.CRC = compact.Some[int32](1) })}, nil}, fault.ErrCorrupt, "checksum"},
		{handmade{int32s, 1, []page{one().with(func(h *parquet.PageHeader) { h.CompressedPageSize = 1 << 30 })}, nil}, fault.ErrCorrupt, "runs past"},
		{handmade{int32s, 1, []page{one()}, codec(parquet.CompressionCodecLZO)}, errors.ErrUnsupported, "LZO"},
		{handmade{int32s, 1, []page{one().with(huge)}, codec(parquet.CompressionCodecSnappy)}, fault.ErrCorrupt, "cannot hold 2147483647"},
		{handmade{int32s, 1, []page{dataPage(1, plain, strings.Repeat("00", 1<<20)).with(huge)}, codec(parquet.CompressionCodecZstd)}, fault.ErrLimit, "memory limit"},
		{handmade{int32s, 2, []page{one()}, nil}, fault.ErrCorrupt, "1 values for 2 rows"},
		{handmade{int32s, 2, []page{one()}, inChunk(func(m *parquet.ColumnMetaData) { m.NumValues = 2 })}, fault.ErrCorrupt, "ends before its last row"},
		{handmade{int32s, 1, []page{one()}, inChunk(func(m *parquet.ColumnMetaData) { m.DataPageOffset = 1 << 40 })}, fault.ErrCorrupt, "1099511627776"},
		// One row, of two billion nulls in a few bytes.
		{handmade{leaf(repeated, parquet.TypeBoolean), 1, []page{dataPage(math.MaxInt32, parquet.EncodingRLE,
			"08000000 0200 fcffffff0f01  06000000 feffffff0f01  06000000 feffffff0f01")}, nil}, fault.ErrLimit, "memory limit"},
	} {
		var got string
		var err error
		size := allocated(func() { got, err = values(t, c.file.bytes(), scan.Query{}) })
		e, _ := errors.AsType[*fault.Error](err)
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || e.File == "" || e.Column != "x" || e.Offset < 0 {
			t.Errorf("got %q, %v; want %v with a place, saying %q", got, err, c.kind, c.says)
		}
		if size > 64<<20 {
			t.Errorf("%q took %d bytes", c.says, size)
		}
	}
}

func TestFootersThatLie(t *testing.T) {
	changed := func(change func(m *parquet.FileMetaData)) []byte {
		return handmade{int32s, 8, []page{deltaPage}, change}.bytes()
	}
	nested := func(depth int) []byte {
		group := parquet.SchemaElement{Name: "x", RepetitionType: compact.Some(required), NumChildren: compact.Some[int32](1)}
		return changed(func(m *parquet.FileMetaData) {
			m.Schema = slices.Insert(m.Schema, 1, slices.Repeat([]parquet.SchemaElement{group}, depth)...)
		})
	}
	if got, err := values(t, nested(vec.MaxDepth), scan.Query{Limit: 1}); err != nil || !strings.HasPrefix(got, "7}") {
		t.Errorf("at the deepest nesting: got %s, %v", got, err)
	}
	for _, c := range []struct {
		file []byte
		kind error
		says string
	}{
		{nil, fault.ErrCorrupt, "empty"},
		{changed(nil)[:60], fault.ErrCorrupt, "truncated"},
		{[]byte("id,name\n1,Ada\n2,Grace\n3,Edsger\n"), fault.ErrCorrupt, "Parquet"},
		{unhex("'PAR1' ffffffff 'PAR1'"), fault.ErrCorrupt, "a footer of 4294967295 bytes"},
		{unhex("'PAR1' 29 fc ffffffff07 07000000 'PAR1'"), fault.ErrCorrupt, "footer"},
		{changed(func(m *parquet.FileMetaData) { m.NumRows = 9 }), fault.ErrCorrupt, "claims 9 rows"},
		{changed(func(m *parquet.FileMetaData) { m.RowGroups[0].Columns = nil }), fault.ErrCorrupt, "0 chunks"},
		{changed(func(m *parquet.FileMetaData) { m.Schema[0].NumChildren.Value = math.MaxInt32 }), fault.ErrCorrupt, "2147483647 children"},
		{changed(func(m *parquet.FileMetaData) { m.RowGroups[0].Columns[0].FilePath = compact.Some("other") }), errors.ErrUnsupported, "another file"},
		{nested(vec.MaxDepth + 1), fault.ErrLimit, "100 deep"},
		{changed(func(m *parquet.FileMetaData) { m.CreatedBy = compact.Some(strings.Repeat("x", 17<<20)) }), fault.ErrLimit, "memory limit"},
		{changed(func(m *parquet.FileMetaData) {
			m.Schema[1] = leaf(required, parquet.TypeByteArray)
			m.Schema[1].ConvertedType, m.Schema[1].Precision = compact.Some(parquet.ConvertedTypeDecimal), compact.Some[int32](vec.MaxPrecision+1)
		}), fault.ErrLimit, "1000 digits"},
	} {
		var err error
		size := allocated(func() { _, err = values(t, c.file, scan.Query{}) })
		if e, _ := errors.AsType[*fault.Error](err); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || e.File == "" || size > 2<<20 {
			t.Errorf("got %v after %d bytes; want %v, saying %q", err, size, c.kind, c.says)
		}
	}
}
