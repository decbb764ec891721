package arrowio_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var (
	int8s, int32s, int64s = arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	texts                 = arrow.BinaryTypes.String
)

func parse(t arrow.DataType, values string) arrow.Array {
	a, _, err := array.FromJSON(memory.DefaultAllocator, t, strings.NewReader(values))
	return must.Get(a, err)
}

func coded(indexes string, entries arrow.Array) arrow.Array {
	return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: int8s, ValueType: entries.DataType()}, parse(int8s, indexes), entries)
}

// hidden returns a with nulls where valid has no bit, over whatever those slots hold.
func hidden(a arrow.Array, valid byte) arrow.Array {
	data := a.Data().(*array.Data).Copy()
	data.Buffers()[0] = memory.NewBufferBytes([]byte{valid})
	data.SetNullN(array.UnknownNullCount)
	return array.MakeFromData(data)
}

// retyped returns the numbers of a as values of t.
func retyped(t arrow.DataType, a arrow.Array) arrow.Array {
	return array.MakeFromData(array.NewData(t, a.Len(), a.Data().Buffers(), nil, a.NullN(), 0))
}

func structOf(name string, t arrow.DataType) arrow.DataType {
	return arrow.StructOf(arrow.Field{Name: name, Type: t, Nullable: true})
}

// eachBuffer calls f for the bytes of all the buffers at any depth.
func eachBuffer(data arrow.ArrayData, f func([]byte)) {
	for _, b := range data.Buffers() {
		if b != nil {
			f(b.Buf())
		}
	}
	for _, child := range data.Children() {
		eachBuffer(child, f)
	}
	if entries := data.Dictionary().(*array.Data); entries != nil {
		eachBuffer(entries, f)
	}
}

func bytesOf(a arrow.Array) (all []byte) {
	eachBuffer(a.Data(), func(b []byte) { all = append(all, b...) })
	return all
}

// A writeCase is an array, a column's type, and its three or more values as JSON.
type writeCase struct {
	array  arrow.Array
	column string
	want   string
}

func writeCases() []writeCase {
	const words = `["a",null,"longer than twelve bytes",""]`
	const lists = `[[1,null],null,[],[2,3]]`
	const prices = `["-1.50",null,"0.01"]`
	runs := array.NewRunEndEncodedArray(parse(int32s, "[2,3,5]"), parse(arrow.ListOf(texts), `[["a"],null,["b","c"]]`), 5, 0)
	overlapping := array.NewData(arrow.ListViewOf(int8s), 3, []*memory.Buffer{
		nil, memory.NewBufferBytes(arrow.GetBytes([]int32{2, 0, 1})), memory.NewBufferBytes(arrow.GetBytes([]int32{1, 3, 1})),
	}, []arrow.ArrayData{parse(int8s, "[1,2,3]").Data()}, 0, 0)
	return []writeCase{
		{parse(arrow.FixedWidthTypes.Boolean, "[true,null,false,true]"), "bool", "[true,null,false,true]"},
		{parse(arrow.Null, "[null,null,null]"), "list<int8>", "[null,null,null]"},
		{parse(int32s, "[1,null,-3]"), "int32", "[1,null,-3]"},
		{parse(int32s, "[1,null,-3]"), "decimal(20, 1)", `["1.0",null,"-3.0"]`},
		{hidden(parse(int64s, "[1,1000,3]"), 0b101), "int8", "[1,null,3]"},
		{parse(arrow.FixedWidthTypes.Float16, "[0.5,null,-2]"), "float16", "[0.5,null,-2.0]"},
		{parse(texts, words), "string", words},
		{hidden(parse(texts, `["1","x","3"]`), 0b101), "string", `["1",null,"3"]`},
		{parse(arrow.BinaryTypes.LargeString, words), "enum", words},
		{hidden(parse(arrow.BinaryTypes.LargeString, `["1","x","3"]`), 0b101), "string", `["1",null,"3"]`},
		{parse(arrow.BinaryTypes.StringView, words), "string", words},
		{parse(&arrow.FixedSizeBinaryType{ByteWidth: 2}, `["AAE=",null,"AQI="]`), "fixed(2)", `["AAE=",null,"AQI="]`},
		{parse(extensions.NewUUIDType(), `[null,"123e4567-e89b-12d3-a456-426614174000",null]`), "uuid", `[null,"123e4567-e89b-12d3-a456-426614174000",null]`},
		{parse(&arrow.Decimal32Type{Precision: 5, Scale: 2}, prices), "decimal(5, 2)", prices},
		{parse(&arrow.Decimal64Type{Precision: 12, Scale: 2}, prices), "decimal(30, 2)", prices},
		{parse(&arrow.Decimal128Type{Precision: 12, Scale: 2}, prices), "decimal(12, 2)", prices},
		{parse(&arrow.Decimal128Type{Precision: 30, Scale: 2}, prices), "decimal(4, 2)", prices},
		{parse(&arrow.Decimal256Type{Precision: 12, Scale: 2}, prices), "decimal(12, 2)", prices},
		{parse(&arrow.Decimal256Type{Precision: 60, Scale: 2}, prices), "decimal(60, 2)", prices},
		{hidden(retyped(arrow.FixedWidthTypes.Date64, parse(int64s, "[-86400000,1,0]")), 0b101), "date", `["1969-12-31",null,"1970-01-01"]`},
		{parse(arrow.FixedWidthTypes.Time32s, "[61,null,0]"), "time(ms, utc)", `["00:01:01.000",null,"00:00:00.000"]`},
		{parse(arrow.FixedWidthTypes.Timestamp_s, "[1,null,null]"), "timestamp(us, utc)", `["1970-01-01T00:00:01.000000Z",null,null]`},
		{parse(arrow.ListOf(int8s), lists), "list<int64>", lists},
		{parse(arrow.LargeListOf(int8s), lists), "list<int8>", lists},
		{parse(arrow.LargeListViewOf(int8s), lists), "list<int8>", lists},
		{array.MakeFromData(overlapping), "list<int8>", "[[3],[1,2,3],[2]]"},
		{parse(arrow.FixedSizeListOf(2, int8s), "[[1,2],null,[3,4]]"), "list<int8 not null>", "[[1,2],null,[3,4]]"},
		{hidden(parse(arrow.ListOf(int64s), "[[1],[1000,null],[3]]"), 0b101), "list<int8 not null>", "[[1],null,[3]]"},
		{parse(arrow.MapOf(texts, int8s), `[[{"key":"a","value":1}],null,[{"key":"b","value":null}]]`), "map<string not null, int32>", `[{"a":1},null,{"b":null}]`},
		{hidden(parse(structOf("a", int64s), `[{"a":1},{"a":1000},{"a":null},{"a":4}]`), 0b1001), "struct<b: bool, a: int8 not null>", `[{"b":null,"a":1},null,null,{"b":null,"a":4}]`},
		{coded("[1,null,0,1]", parse(texts, `["a","b"]`)), "string", `["b",null,"a","b"]`},
		{hidden(coded("[1,100,0,1]", parse(texts, `["a","b"]`)), 0b1101), "string", `["b",null,"a","b"]`},
		{coded("[1,2,0,1]", parse(texts, `["a","b",null]`)), "string", `["b",null,"a","b"]`},
		{coded("[null,null,null]", parse(texts, `[]`)), "string", `[null,null,null]`},
		{coded("[2,null,0]", parse(int64s, "[5,1000,7]")), "int8", "[7,null,5]"},
		{coded("[1,null,0]", parse(structOf("a", texts), `[{"a":"x"},{"a":"y"}]`)), "struct<a: string>", `[{"a":"y"},null,{"a":"x"}]`},
		{runs, "list<string>", `[["a"],["a"],null,["b","c"],["b","c"]]`},
	}
}

func TestEverySliceOfEveryLayoutIsWritten(t *testing.T) {
	for _, c := range writeCases() {
		t.Run(c.array.DataType().String(), func(t *testing.T) {
			var values []json.RawMessage
			must.Succeed(t, json.Unmarshal([]byte(c.want), &values))
			before := bytesOf(c.array)
			var want strings.Builder
			table := tableOf(t, tabletest.Schema(t, "c: "+c.column), nil, func(w *columnar.Writer) {
				for from := range len(values) + 1 {
					for to := from; to <= len(values); to++ {
						must.Succeed(t, arrowio.Write(w, recordOf(array.NewSlice(c.array, int64(from), int64(to)))))
						for _, value := range values[from:to] {
							want.WriteString(`{"c":` + string(value) + "}\n")
						}
					}
				}
				if !bytes.Equal(bytesOf(c.array), before) {
					t.Error("the array has changed")
				}
				eachBuffer(c.array.Data(), func(b []byte) { clear(b) }) // which the writer must be done with
			})
			if got := tabletest.Rows(t, table, columnar.Query{}); got != want.String() {
				t.Errorf("the rows are\n%swant\n%s", got, &want)
			}
		})
	}
}

func TestEveryLayoutIsReadBack(t *testing.T) {
	for _, c := range writeCases() {
		rec := recordOf(c.array)
		s, pairs, err := arrowio.Schema(rec.Schema())
		must.Succeed(t, err)
		table := tableOf(t, s, &columnar.WriterOptions{Metadata: pairs}, func(w *columnar.Writer) { must.Succeed(t, arrowio.Write(w, rec)) })
		got := must.Get(retainAll(t, table, columnar.Query{}))[0].Column(0)
		must.Succeed(t, array.ValidateFull(got))
		switch c.array.DataType().ID() {
		case arrow.DATE64, arrow.TIME32, arrow.TIMESTAMP, arrow.DICTIONARY, arrow.RUN_END_ENCODED: // stored as another type
			continue
		}
		if got.DataType().ID() != c.array.DataType().ID() || got.String() != c.array.String() {
			t.Errorf("the %v %v has become the %v %v", c.array.DataType(), c.array, got.DataType(), got)
		}
	}
}

func TestDamagedArraysGiveAnErrorOrReadableRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 16))
	refused := 0
	for range 60 {
		for _, c := range writeCases() {
			rec := recordOf(c.array)
			eachBuffer(c.array.Data(), func(b []byte) {
				if len(b) > 0 && r.IntN(2) == 0 {
					b[r.IntN(min(len(b), 48))] = []byte{0, 1, 9, 0x7f, 0xff}[r.IntN(5)]
				}
			})
			table := tableOf(t, tabletest.Schema(t, "c: "+c.column), nil, func(w *columnar.Writer) {
				if arrowio.Write(w, rec) != nil {
					refused++
				}
			})
			must.Succeed(t, table.Verify(t.Context()))
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestARefusedRecordNamesItsColumnAndAddsNothing(t *testing.T) {
	for _, c := range []writeCase{
		{parse(int64s, "[1,1000]"), "int8", "column c, row 1: int8 does not hold the int64 value"},
		{parse(int64s, "[1,null]"), "int64 not null", "column c, row 1: null"},
		{parse(int64s, "[1]"), "timestamp", "column c: a column of timestamp(us) cannot take Arrow's int64"},
		{parse(int64s, "[1]"), "list<int64>", "column c: a column of list<int64> cannot take"},
		{parse(arrow.ListOf(int8s), "[]"), "map<int8, int8>", "column c: a column of map<int8, int8> cannot take"},
		{parse(arrow.FixedWidthTypes.Timestamp_ns, "[1]"), "timestamp(us, utc)", "column c, row 0: timestamp(us, utc) does not hold"},
		{parse(arrow.FixedWidthTypes.Timestamp_us, "[1]"), "timestamp(us)", "column c: a column of timestamp(us) cannot take"},
		{retyped(arrow.FixedWidthTypes.Timestamp_s, parse(int64s, "[9223372036854776]")), "timestamp(ms, utc)", "column c, row 0: the column's type does not hold"},
		{retyped(arrow.FixedWidthTypes.Date64, parse(int64s, "[1]")), "date", "column c, row 0: the column's type does not hold the date64"},
		{parse(arrow.FixedWidthTypes.Duration_s, "[1]"), "int64", "column c: a column of int64 has no unit"},
		{parse(arrow.FixedWidthTypes.MonthInterval, `[{"months":1}]`), "interval", "column c: no column holds Arrow's month_interval"},
		{parse(arrow.BinaryTypes.Binary, `["/w=="]`), "string", "column c, row 0: the text is not UTF-8"},
		{parse(structOf("a", int8s), `[{"a":1}]`), "struct<b: int8>", "column c.a: the writer has no such column"},
		{parse(structOf("a", int8s), `[{"a":1}]`), "struct<a: int8, b: int8 not null>", "column c.b: the record lacks this column"},
		{parse(arrow.ListOf(structOf("a", int64s)), `[[{"a":300}]]`), "list<struct<a: int8>>", "column c.a, row 0: int8 does not hold"},
		{coded("[2,0]", parse(texts, `["a","b"]`)), "string", "column c, row 0: the Arrow array is malformed"},
	} {
		table := tableOf(t, tabletest.Schema(t, "c: "+c.column), nil, func(w *columnar.Writer) {
			err := arrowio.Write(w, recordOf(c.array))
			if !errors.Is(err, columnar.ErrSchema) && !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("the error is %v, want %s", err, c.want)
			}
		})
		if table.NumRows() != 0 {
			t.Errorf("%v left %d rows", c.array, table.NumRows())
		}
	}
}

func TestSchemasMakeTheRoundTrip(t *testing.T) {
	identified := arrow.MetadataFrom(map[string]string{"PARQUET:field_id": "4", "unit": "km"})
	unregistered := arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "some.thing", "ARROW:extension:metadata": "{}"})
	want := arrow.NewSchema([]arrow.Field{
		{Name: "distance", Type: arrow.PrimitiveTypes.Float64, Metadata: identified},
		{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Europe/Oslo"}, Nullable: true},
		{Name: "waits", Type: arrow.LargeListOfField(arrow.Field{Name: "element", Type: arrow.FixedWidthTypes.Duration_s})},
		{Name: "city", Type: &arrow.DictionaryType{IndexType: int32s, ValueType: texts}},
		{Name: "id", Type: extensions.NewUUIDType()},
		{Name: "flag", Type: extensions.NewBool8Type()},
		{Name: "thing", Type: arrow.BinaryTypes.BinaryView, Metadata: unregistered},
	}, new(arrow.MetadataFrom(map[string]string{"owner": "us"})))
	s, pairs, err := arrowio.Schema(want)
	must.Succeed(t, err)
	r := newReader(t, tableOf(t, s, &columnar.WriterOptions{Metadata: pairs}, func(*columnar.Writer) {}), columnar.Query{})
	defer r.Release()
	for _, got := range []*arrow.Schema{must.Get(arrowio.ArrowSchema(s, pairs)), r.Schema()} {
		if !got.Equal(want) || !got.Metadata().Equal(want.Metadata()) || s.Fields[0].ID != 4 {
			t.Errorf("%v\nhas become\n%v", want, got)
		}
	}
}

func TestRecordsAreWrittenAsCarbonDataAndSorted(t *testing.T) {
	s := arrow.NewSchema([]arrow.Field{{Name: "id", Type: int64s}, {Name: "city", Type: texts}, {Name: "tags", Type: arrow.ListOf(texts)}}, nil)
	arrays := []arrow.Array{parse(int64s, "[9,3,2]"), parse(texts, `["x","Oslo","Bern"]`), parse(s.Field(2).Type, `[["y"],["a","b"],["c"]]`)}
	for _, format := range []columnar.Format{columnar.Parquet, columnar.CarbonData} {
		for sortBy, want := range map[string]string{
			"":     `{"id":3,"city":"Oslo","tags":["a","b"]}` + "\n" + `{"id":2,"city":"Bern","tags":["c"]}` + "\n",
			"city": `{"id":2,"city":"Bern","tags":["c"]}` + "\n" + `{"id":3,"city":"Oslo","tags":["a","b"]}` + "\n",
		} {
			columns, pairs, err := arrowio.Schema(s)
			must.Succeed(t, err)
			path := filepath.Join(t.TempDir(), "out")
			w := must.Get(columnar.Create(path, columns, &columnar.WriterOptions{Format: format, Metadata: pairs, SortBy: strings.Fields(sortBy)}))
			must.Succeed(t, arrowio.Write(w, array.NewRecordBatch(s, arrays, 3).NewSlice(1, 3)), w.Close())
			if got := tabletest.Rows(t, tabletest.Open(t, path, nil), columnar.Query{}); got != want {
				t.Errorf("%v has\n%s", format, got)
			}
		}
	}
}

func TestAValueThatCannotBeCastNamesItsRow(t *testing.T) {
	s := arrow.NewSchema([]arrow.Field{{Name: "c", Type: arrow.ListOf(int64s)}}, nil)
	rec := array.NewRecordBatch(s, []arrow.Array{parse(s.Field(0).Type, "[[1],[],[2,3],[4,300],[400]]")}, 5)
	w := must.Get(columnar.NewWriter(io.Discard, tabletest.Schema(t, "c: list<int8>"), nil))
	must.Succeed(t, arrowio.Write(w, rec.NewSlice(0, 2)))
	if e, ok := errors.AsType[*columnar.Error](arrowio.Write(w, rec.NewSlice(1, 5))); !ok || e.Row != 4 || e.Column != "c" {
		t.Errorf("got %v", e)
	}
}

func TestShortViewsMayBeKept(t *testing.T) {
	s := arrow.NewSchema([]arrow.Field{{Name: "s", Type: arrow.BinaryTypes.StringView}}, nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, s)
	var want, got []string
	for i := range 50_000 {
		want = append(want, fmt.Sprint("k", i))
	}
	builder.Field(0).(*array.StringViewBuilder).AppendValues(want, nil)
	columns, pairs, err := arrowio.Schema(s)
	must.Succeed(t, err)
	path := filepath.Join(t.TempDir(), "views.parquet")
	w := must.Get(columnar.Create(path, columns, &columnar.WriterOptions{Metadata: pairs}))
	must.Succeed(t, arrowio.Write(w, builder.NewRecordBatch()), w.Close())
	r := must.Get(arrowio.NewReader(t.Context(), tabletest.Open(t, path, nil), columnar.Query{}))
	defer r.Release()
	for r.Next() {
		views := r.RecordBatch().Column(0).(*array.StringView)
		for i := range views.Len() {
			got = append(got, views.Value(i))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d strings, the first of which is %q", len(got), got[0])
	}
}
