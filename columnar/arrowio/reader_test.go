package arrowio_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/arrowio"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

const countingRows = 200_000

// counting returns a table whose row i has i, the text of i, and the coded text of i%10.
func counting(t testing.TB) *columnar.Table {
	s := tabletest.Schema(t, "id: int64, text: string, digit: string")
	b := column.NewBatch(s)
	b.Len = countingRows
	for i := range b.Len {
		column.Append(&b.Columns[0], int64(i))
		b.Columns[1].AppendString(strconv.Itoa(i))
		b.Columns[2].AppendString(strconv.Itoa(i % 10))
	}
	o := &columnar.WriterOptions{RowGroupBytes: 1 << 20, Encodings: map[string]columnar.Encoding{"text": columnar.Plain}}
	return tableOf(t, s, o, func(w *columnar.Writer) { must.Succeed(t, w.WriteBatch(b)) })
}

func checkCounting(t *testing.T, rec arrow.RecordBatch, first int) {
	ids, texts, digits := rec.Column(0).(*array.Int64), rec.Column(1).(*array.String), rec.Column(2).(*array.String)
	for i := range ids.Len() {
		if n := first + i; ids.Value(i) != int64(n) || texts.Value(i) != strconv.Itoa(n) || digits.Value(i) != strconv.Itoa(n%10) {
			t.Errorf("row %d has %d, %q and %q", n, ids.Value(i), texts.Value(i), digits.Value(i))
			return
		}
	}
}

func TestRetainedRecordsLastOnAnyGoroutine(t *testing.T) {
	table := counting(t)
	r := newReader(t, table, columnar.Query{Concurrency: 3})
	var users sync.WaitGroup
	closed := make(chan struct{})
	rows := 0
	for n := 0; r.Next(); n++ {
		rec, first := r.RecordBatch(), rows
		rec.Retain()
		users.Go(func() {
			if n%3 == 0 {
				<-closed
			}
			checkCounting(t, rec, first)
			rec.Release()
		})
		rows += int(rec.NumRows())
	}
	r.Release()
	must.Succeed(t, r.Err(), table.Close())
	close(closed)
	users.Wait()
	if rows != countingRows {
		t.Errorf("there are %d rows", rows)
	}
}

func TestStringsOutliveTheirRecords(t *testing.T) {
	r := newReader(t, counting(t), columnar.Query{})
	defer r.Release()
	var texts, digits []string
	for r.Next() {
		for i := range int(r.RecordBatch().NumRows()) {
			texts = append(texts, r.RecordBatch().Column(1).(*array.String).Value(i))
			digits = append(digits, r.RecordBatch().Column(2).(*array.String).Value(i))
		}
	}
	for i := range countingRows {
		if texts[i] != strconv.Itoa(i) || digits[i] != strconv.Itoa(i%10) {
			t.Fatalf("row %d has become %q and %q", i, texts[i], digits[i])
		}
	}
}

// A bubble fails if one of its goroutines is left waiting.
func TestStoppingEarlyLeavesNoGoroutine(t *testing.T) {
	table := counting(t)
	for _, records := range []int{0, 1, 20} {
		for _, cancels := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(context.Background())
				var stats columnar.Stats
				r := must.Get(arrowio.NewReader(ctx, table, columnar.Query{Concurrency: 3, Stats: &stats}))
				r.Retain()
				r.Release()
				for range records {
					if !r.Next() {
						t.Fatal(r.Err())
					}
				}
				if cancels {
					cancel()
					synctest.Wait()
				} else {
					t.Cleanup(cancel)
					r.Release()
				}
				if stats.RowsReturned == countingRows || (stats.RowsReturned == 0) != (records == 0) {
					t.Errorf("after %d records the scan has counted %d rows", records, stats.RowsReturned)
				}
				if r.Next() || errors.Is(r.Err(), context.Canceled) != cancels {
					t.Errorf("the reader goes on, or its error is %v", r.Err())
				}
			})
		}
	}
}

func TestReleasedBuffersAreUsedAgain(t *testing.T) {
	testmode.NeedExactAllocations(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a pool has a part for each processor
	table := counting(t)
	var before, after runtime.MemStats
	r := newReader(t, table, columnar.Query{Columns: []string{"id"}, Concurrency: 1})
	defer r.Release()
	for range 20 {
		r.Next()
	}
	runtime.ReadMemStats(&before)
	rows := int64(0)
	for r.Next() {
		rows += r.RecordBatch().NumRows()
	}
	runtime.ReadMemStats(&after)
	if bytes := int64(after.TotalAlloc - before.TotalAlloc); rows == 0 || bytes > 4*rows {
		t.Errorf("%d rows of int64 took %d bytes", rows, bytes)
	}
}

func TestNoRowsAndNoColumns(t *testing.T) {
	table := counting(t)
	r := newReader(t, table, columnar.Query{Columns: []string{"digit", "id"}, Where: columnar.Where("id < 0")})
	defer r.Release()
	if s := r.Schema(); s.NumFields() != 2 || s.Field(0).Name != "digit" || r.Next() || r.Err() != nil {
		t.Errorf("the schema is %v, and the error %v", s, r.Err())
	}
	for cond, want := range map[string]int64{"true": countingRows, "digit = '3'": countingRows / 10} {
		for _, rec := range must.Get(retainAll(t, table, columnar.Query{Columns: []string{}, Where: columnar.Where(cond)})) {
			want -= rec.NumRows()
		}
		if want != 0 {
			t.Errorf("the count for %s is short by %d", cond, want)
		}
	}
}

func TestMistakesAreFoundBeforeTheScan(t *testing.T) {
	table := jsonTable(t, "id: int64, huge: decimal(77, 0)")
	for want, q := range map[string]columnar.Query{
		`no column "di"`:                   {Columns: []string{"di"}},
		`no column "x"`:                    {Columns: []string{"id"}, Where: columnar.Where("x = 1")},
		"huge: Arrow has no type for deci": {},
	} {
		if _, err := arrowio.NewReader(t.Context(), table, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %s", err, want)
		}
	}
}

func TestRowsBeforeAValueThatArrowLacksAreGiven(t *testing.T) {
	table := jsonTable(t, "c: wide_timestamp", strings.Repeat(`{"c":"2262-04-11 23:47:16.854775807"}`+"\n", 5)+`{"c":"2262-04-11 23:47:16.854775808"}`)
	records, err := retainAll(t, table, columnar.Query{})
	rows := int64(0)
	for _, rec := range records {
		rows += rec.NumRows()
	}
	var place *columnar.Error
	if !errors.Is(err, columnar.ErrSchema) || !errors.As(err, &place) || place.Column != "c" || place.Row != 5 || rows != 5 {
		t.Errorf("%d rows, and then %v", rows, err)
	}
}

func TestCodesOfLargeValuesMakeSmallRecords(t *testing.T) {
	s := tabletest.Schema(t, "c: string")
	var entries column.Vector
	entries.Reset(&s.Fields[0].Type)
	entries.AppendString(strings.Repeat("x", 100<<10))
	const n = 1000
	b := &column.Batch{Len: n, Columns: []column.Vector{{Type: entries.Type, Len: n, Dict: &entries, Codes: make([]uint32, n)}}}
	path := filepath.Join(t.TempDir(), "t.parquet")
	tabletest.Write(t, path, s, b, &columnar.WriterOptions{RowGroupBytes: 1 << 30, Encodings: map[string]columnar.Encoding{"c": columnar.Dictionary}})
	const limit = 8 << 20
	r := newReader(t, tabletest.Open(t, path, &columnar.Options{MemoryLimit: limit}), columnar.Query{})
	defer r.Release()
	total := 0
	for r.Next() {
		size := len(r.RecordBatch().Column(0).(*array.String).ValueBytes())
		total += size
		if size > limit {
			t.Fatalf("a record has %d bytes", size)
		}
	}
	if r.Err() != nil || total != n*len(entries.Data) {
		t.Errorf("%d bytes, and then %v", total, r.Err())
	}
}

func TestAFixedSizeListIsPaddedAndChecked(t *testing.T) {
	pairs := arrow.FixedSizeListOf(2, arrow.BinaryTypes.String)
	s := tabletest.Schema(t, "c: list<string>")
	table := tableOf(t, s, described(pairs), func(w *columnar.Writer) {
		must.Succeed(t, arrowio.Write(w, recordOf(parse(arrow.ListOf(arrow.BinaryTypes.String), `[["a","b"],null,["c",null]]`))), w.Flush())
		must.Succeed(t, arrowio.Write(w, recordOf(parse(arrow.ListOf(arrow.BinaryTypes.String), `[["d"]]`))))
	})
	records, err := retainAll(t, table, columnar.Query{})
	if len(records) != 1 || !array.Equal(records[0].Column(0), parse(pairs, `[["a","b"],null,["c",null]]`)) || !errors.Is(err, columnar.ErrSchema) {
		t.Errorf("%v, and then %v", records, err)
	}
}

func TestPaddingCountsAgainstTheMemoryLimit(t *testing.T) {
	table := tableOf(t, tabletest.Schema(t, "c: list<int8>"), described(arrow.FixedSizeListOf(math.MaxInt32, int8s)), func(w *columnar.Writer) {
		must.Succeed(t, arrowio.Write(w, recordOf(parse(arrow.Null, "[null]"))))
	})
	if _, err := retainAll(t, table, columnar.Query{}); !errors.Is(err, columnar.ErrLimit) {
		t.Errorf("the error is %v", err)
	}
}

func TestFilesGiveTheTypesThatTheyAgreeOn(t *testing.T) {
	zoned := func(zone string) arrow.DataType { return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: zone} }
	for _, c := range [][3]arrow.DataType{
		{zoned("Europe/Oslo"), zoned("Europe/Oslo"), zoned("Europe/Oslo")},
		{zoned("Europe/Oslo"), zoned("Asia/Tokyo"), zoned("UTC")},
		{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ms, arrow.FixedWidthTypes.Duration_ms},
		{arrow.BinaryTypes.LargeString, arrow.BinaryTypes.String, arrow.BinaryTypes.String},
	} {
		dir := t.TempDir()
		for i, typ := range c[:2] {
			rec := recordOf(parse(typ, "[null]"))
			s, pairs, err := arrowio.Schema(rec.Schema())
			must.Succeed(t, err)
			w := must.Get(columnar.Create(filepath.Join(dir, fmt.Sprint("k=", i, ".parquet")), s, &columnar.WriterOptions{Metadata: pairs}))
			must.Succeed(t, arrowio.Write(w, rec), w.Close())
		}
		records := must.Get(retainAll(t, tabletest.Open(t, dir, nil), columnar.Query{Columns: []string{"c"}}))
		if got := records[1].Column(0).DataType(); !arrow.TypeEqual(got, c[2]) {
			t.Errorf("%v and %v give %v", c[0], c[1], got)
		}
	}
}

func TestADeclaredSchemaReadsNoFooterUntilTheScan(t *testing.T) {
	dir := t.TempDir()
	tabletest.WriteJSON(t, filepath.Join(dir, "k=1", "a.parquet"), "id: int32", `{"id":7}`)
	must.Succeed(t, os.Mkdir(filepath.Join(dir, "k=2"), 0o777), os.WriteFile(filepath.Join(dir, "k=2", "a.parquet"), []byte("not data"), 0o666))
	table := tabletest.Open(t, dir, &columnar.Options{Schema: tabletest.Schema(t, "id: int64, k: string")})
	records := must.Get(retainAll(t, table, columnar.Query{Where: columnar.Where("k = '1'")}))
	if got := fmt.Sprint(records[0].Columns()); got != `[[7] ["1"]]` {
		t.Errorf("the record has %s", got)
	}
}

func TestADictionaryThatOutgrowsItsIndexesIsSplit(t *testing.T) {
	narrow := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	s := tabletest.Schema(t, "c: string")
	b := column.NewBatch(s)
	b.Len = 300
	for i := range b.Len {
		b.Columns[0].AppendString(strconv.Itoa(i))
	}
	// The writer would widen the indexes, so the pair gets its name afterwards.
	var file bytes.Buffer
	o := &columnar.WriterOptions{Metadata: map[string]string{"ARROW:SCHEMA": described(narrow).Metadata["ARROW:schema"]}}
	w := must.Get(columnar.NewWriter(&file, s, o))
	must.Succeed(t, w.WriteBatch(b), w.Close())
	edited := bytes.Replace(file.Bytes(), []byte("ARROW:SCHEMA"), []byte("ARROW:schema"), 1)
	row := 0
	for _, rec := range must.Get(retainAll(t, must.Get(columnar.OpenSources(t.Context(), nil, bytes.NewReader(edited))), columnar.Query{})) {
		for i := range int(rec.NumRows()) {
			if a := rec.Column(0); !arrow.TypeEqual(a.DataType(), narrow) || a.ValueStr(i) != strconv.Itoa(row) {
				t.Fatalf("row %d is the %v %s", row, a.DataType(), a.ValueStr(i))
			}
			row++
		}
	}
	if row != b.Len {
		t.Errorf("there are %d rows", row)
	}
}
