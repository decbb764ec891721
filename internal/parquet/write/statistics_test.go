package write_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/testkit/must"
)

func numbers[T column.Value](values ...T) func(*column.Vector) {
	return func(v *column.Vector) { column.Append(v, values...) }
}

func texts(values ...string) func(*column.Vector) {
	return func(v *column.Vector) {
		for _, s := range values {
			v.AppendString(s)
		}
	}
}

func oneColumn(s column.Schema, fill func(*column.Vector)) *column.Batch {
	b := column.NewBatch(s)
	fill(&b.Columns[0])
	b.Len = b.Columns[0].Len
	return b
}

func decimalIn(physical parquet.Type, length, precision int32) *parquet.SchemaElement {
	return &parquet.SchemaElement{
		Type: compact.Some(physical), TypeLength: compact.Optional[int32]{Value: length, Valid: length > 0},
		ConvertedType: compact.Some(parquet.ConvertedTypeDecimal), Precision: compact.Some(precision), Scale: compact.Some[int32](0),
	}
}

func TestBoundsFollowTheLogicalType(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		typ      string
		origin   *parquet.SchemaElement
		fill     func(*column.Vector)
		min, max string // in hexadecimal; both empty for no bounds
	}{
		{"decimal(4, 0)", decimalIn(parquet.TypeFixedLenByteArray, 2, 4), numbers[int64](-1, 1), "ffff", "0001"},
		{"decimal(4, 0)", decimalIn(parquet.TypeByteArray, 0, 4), numbers[int64](-129, -1, 127, 128), "ff7f", "0080"},
		{"decimal(19, 0)", nil, texts("\x01", "\xff"), "ffffffffffffffffff", "000000000000000001"},
		{"decimal(9, 2)", nil, numbers[int64](1, -1), "ffffffff", "01000000"},
		{"uint32", nil, numbers[uint32](1, 4000000000), "01000000", "00286bee"},
		{"uint64", nil, numbers[uint64](1<<63, 1), "0100000000000000", "0000000000000080"},
		{"int8", nil, numbers[int8](1, -1), "ffffffff", "01000000"},
		{"string", nil, texts("é", "a"), "61", "c3a9"},
		{"binary", nil, texts("a\x00", "a", "a\x00\x00"), "61", "610000"},
		{"float64", nil, numbers(nan, 2), "0000000000000040", "0000000000000040"},
		{"float64", nil, numbers(-2, -nan, -1), "00000000000000c0", "000000000000f0bf"},
		{"float64", nil, numbers(nan, nan), "", ""},
		{"float32", nil, numbers[float32](0, 0), "00000080", "00000000"},
		{"float16", nil, numbers(float32(nan), 1, -2), "00c0", "003c"},
		{"interval", nil, texts("twelve bytes"), "", ""},
	} {
		for _, e := range []format.Encoding{format.Plain, format.Dictionary} {
			s := schemaOf(t, "c: "+c.typ)
			s.Fields[0].Type.Origin = c.origin
			b, o := oneColumn(s, c.fill), format.WriteOptions{Encodings: map[string]format.Encoding{"c": e}}
			file := writeFile(t, s, o, b)
			index, _ := indexesOf(t, file, firstChunk(t, file))
			if (index == nil) != (c.min == "") || index != nil && (hex.EncodeToString(index.MinValues[0]) != c.min || hex.EncodeToString(index.MaxValues[0]) != c.max) {
				t.Errorf("%s, %v: the index is %v", c.typ, e, index)
			}
			for _, o.PageBytes = range []int{0, 1} {
				stats := firstChunk(t, writeFile(t, s, o, b)).MetaData.Statistics
				if hex.EncodeToString(stats.MinValue) != c.min || hex.EncodeToString(stats.MaxValue) != c.max {
					t.Errorf("%s, %v: the bounds are %x and %x, want %s and %s", c.typ, e, stats.MinValue, stats.MaxValue, c.min, c.max)
				}
			}
		}
	}
}

func TestNaNsAreCountedWithTheirRepeats(t *testing.T) {
	s := schemaOf(t, "f: float64")
	for _, e := range []format.Encoding{format.Plain, format.Dictionary} {
		file := writeFile(t, s, format.WriteOptions{Encodings: map[string]format.Encoding{"f": e}}, oneColumn(s, numbers(math.NaN(), 1, math.NaN(), math.NaN())))
		if got := firstChunk(t, file).MetaData.Statistics.NanCount; got != compact.Some[int64](3) {
			t.Errorf("%v: %v", e, got)
		}
	}
}

func TestBoundsOutliveTheirBatch(t *testing.T) {
	s := schemaOf(t, "s: string")
	for _, e := range []format.Encoding{format.Auto, format.Plain, format.Dictionary} {
		var file bytes.Buffer
		w, err := write.NewWriter(&file, s, format.WriteOptions{PageBytes: 1, Encodings: map[string]format.Encoding{"s": e}})
		must.Succeed(t, err)
		b := oneColumn(s, texts("..."))
		for _, value := range []string{"aaa", "zzz", "mmm"} {
			copy(b.Columns[0].Data, value)
			must.Succeed(t, w.Write(b))
		}
		must.Succeed(t, w.Close())
		if stats := firstChunk(t, file.Bytes()).MetaData.Statistics; string(stats.MinValue)+string(stats.MaxValue) != "aaazzz" {
			t.Errorf("%v: %v", e, stats)
		}
	}
}

func TestLongBoundsAreCutButStillBound(t *testing.T) {
	for _, c := range []struct {
		typ, unit string
		bounded   bool
	}{
		{"string", "z", true}, {"string", "€", true}, {"string", "\u007f", true}, {"string", "z\ud7ff", true}, {"binary", "z\xff", true},
		{"string", "\U0010ffff", false}, {"binary", "\xff", false}, {"json", "1", false}, {"bson", "z", false},
	} {
		s, long := schemaOf(t, "c: "+c.typ), strings.Repeat(c.unit, 5000)
		for _, b := range []*column.Batch{oneColumn(s, texts("a", long)), oneColumn(s, texts(long))} {
			file := writeFile(t, s, format.WriteOptions{}, b)
			wantRows(t, file, nil, s, b)
			chunk := firstChunk(t, file)
			switch stats := chunk.MetaData.Statistics; {
			case !c.bounded:
				if stats.MinValue != nil || stats.MaxValue != nil || chunk.ColumnIndexOffset.Valid {
					t.Errorf("%q: %v", c.unit, stats)
				}
			case string(stats.MaxValue) < long || len(stats.MaxValue) > 68 || stats.IsMaxValueExact != compact.Some(false),
				string(stats.MinValue) > long || stats.IsMinValueExact != compact.Some(b.Len == 2),
				c.typ == "string" && !(utf8.Valid(stats.MinValue) && utf8.Valid(stats.MaxValue)):
				t.Errorf("%q: %v", c.unit, stats)
			}
		}
	}
}

func TestSizeStatistics(t *testing.T) {
	s := schemaOf(t, "l: list<string>")
	b := oneColumn(s, func(v *column.Vector) {
		v.AppendNull()
		v.AppendNested()
		texts("abc", "abc", "de")(&v.Children[0])
		v.Children[0].AppendNull()
		v.AppendNested()
	})
	want := &parquet.SizeStatistics{
		UnencodedByteArrayDataBytes: compact.Some[int64](8), RepetitionLevelHistogram: []int64{3, 3}, DefinitionLevelHistogram: []int64{1, 1, 1, 3},
	}
	for _, e := range []format.Encoding{format.Auto, format.Delta, format.Dictionary} {
		file := writeFile(t, s, format.WriteOptions{Encodings: map[string]format.Encoding{"l": e}}, b)
		if got := firstChunk(t, file).MetaData.SizeStatistics; !got.Equal(want) {
			t.Errorf("%v: got %v", e, got)
		}
	}
}

func TestOriginThatNoLongerFitsIsIgnored(t *testing.T) {
	for typ, origin := range map[string]*parquet.SchemaElement{
		"decimal(12, 0)": decimalIn(parquet.TypeFixedLenByteArray, 2, 4),
		"decimal(13, 0)": decimalIn(parquet.TypeInt32, 0, 13),
		"int64":          {Type: compact.Some(parquet.TypeInt32)},
	} {
		s := schemaOf(t, "c: "+typ)
		s.Fields[0].Type.Origin = origin
		b := oneColumn(s, numbers[int64](1e11))
		wantRows(t, writeFile(t, s, format.WriteOptions{}, b), nil, s, b)
	}
}
