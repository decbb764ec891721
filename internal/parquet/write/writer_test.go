package write_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

func randomOptions(r *rand.Rand, s column.Schema) format.WriteOptions {
	o := format.WriteOptions{
		Codec:  []compress.Codec{compress.None, compress.Snappy, compress.Zstd, compress.LZ4}[r.IntN(4)],
		PageV2: r.IntN(2) == 0, PageBytes: []int{0, 1, 70, 1000}[r.IntN(4)], DictionaryBytes: []int{0, 1, 128}[r.IntN(3)],
		Modern: r.IntN(2) == 0, RowGroupBytes: 5000 * r.Int64N(2), Encodings: map[string]format.Encoding{},
	}
	for _, f := range s.Fields {
		o.Encodings[f.Name] = format.Encoding(r.IntN(6))
		if _, err := write.NewWriter(io.Discard, s, o); err != nil {
			delete(o.Encodings, f.Name)
		}
		o.Bloom = append(o.Bloom, f.Name)
		if _, err := write.NewWriter(io.Discard, s, o); err != nil || r.IntN(2) == 0 {
			o.Bloom = o.Bloom[:len(o.Bloom)-1]
		}
	}
	return o
}

func TestRandomTablesReadBackAndFiltersLoseNoRows(t *testing.T) {
	for seed := range uint64(200) {
		if testmode.Omits(seed) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			shape := randtable.Options{Depth: int(seed % 4)}
			s := randtable.Schema(r, shape)
			a, b := randtable.Batch(r, s, 1+r.IntN(300), shape), randtable.Batch(r, s, r.IntN(200), shape)
			o := randomOptions(r, s)
			wantRows(t, writeFile(t, s, o, a, b, a), nil, s, a, b, a)

			file := writeFile(t, s, o, a)
			for range 4 {
				filter, kept := randtable.NewFilter(r, s, a), column.NewBatch(s)
				rows := filter.Rows(a.Len)
				for i := range kept.Columns {
					vec.Gather(&kept.Columns[i], &a.Columns[i], rows, vec.Own)
				}
				kept.Len = len(rows)
				got, err := readRows(t, file, nil, columnar.Query{Where: columnar.Where(filter.Text, filter.Args...)})
				must.Succeed(t, err)
				must.Succeed(t, rowtest.Compare(rowtest.Append(nil, s, kept), got))
			}
		})
	}
}

// A scan delivers strings coded by a dictionary, which take a path of their own.
func TestCodedVectors(t *testing.T) {
	for seed := range uint64(60) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 2))
		shape := randtable.Options{Depth: 2, Kinds: []column.Kind{column.String, column.Decimal, column.UUID}}
		s := randtable.Schema(r, shape)
		b := randtable.Batch(r, s, 500, shape)
		coded := format.WriteOptions{Encodings: map[string]format.Encoding{}}
		for _, f := range s.Fields {
			coded.Encodings[f.Name] = format.Dictionary
		}
		table, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(writeFile(t, s, coded, b)))
		must.Succeed(t, err)
		var file bytes.Buffer
		if seed%2 == 0 {
			coded = randomOptions(r, s)
		}
		w, err := write.NewWriter(&file, s, coded)
		must.Succeed(t, err)
		for b, err := range table.Batches(t.Context(), columnar.Query{}) {
			must.Succeed(t, errors.Join(err, w.Write(b)))
		}
		must.Succeed(t, w.Close())
		wantRows(t, file.Bytes(), nil, s, b)
	}
}

func TestConcurrencyLeavesNoTrace(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	shape := randtable.Options{Columns: 8, Depth: 1}
	s := randtable.Schema(r, shape)
	b := randtable.Batch(r, s, 12000, shape)
	o := format.WriteOptions{Codec: compress.Snappy, RowGroupBytes: 2 << 20, Concurrency: 1}
	want := writeFile(t, s, o, b, b, b)
	for _, o.Concurrency = range []int{2, 3, 16} {
		if !bytes.Equal(writeFile(t, s, o, b, b, b), want) {
			t.Errorf("%d goroutines write other bytes than one", o.Concurrency)
		}
	}
	wantRows(t, want, nil, s, b, b, b)
}

// The pages of one column are stored by other workers, and a group is written while the next fills.
func TestOneColumnOnManyWorkers(t *testing.T) {
	for _, kind := range []column.Kind{column.String, column.Int64, column.Float32, column.Decimal} {
		r := rand.New(rand.NewPCG(uint64(kind), 4))
		shape := randtable.Options{Columns: 1, Depth: int(kind % 2), Kinds: []column.Kind{kind}}
		s := randtable.Schema(r, shape)
		batches := slices.Repeat([]*column.Batch{randtable.Batch(r, s, 5000, shape)}, 30)
		o := format.WriteOptions{Codec: compress.Snappy, RowGroupBytes: 400 << 10, Bloom: []string{s.Fields[0].Name}, Concurrency: 1}
		want := writeFile(t, s, o, batches...)
		for _, o.Concurrency = range []int{2, 32} {
			if !bytes.Equal(writeFile(t, s, o, batches...), want) {
				t.Errorf("%v: %d goroutines write other bytes than one", s, o.Concurrency)
			}
		}
		wantRows(t, want, nil, s, batches...)
	}
}

func TestAGroupIsWrittenWhileTheNextFills(t *testing.T) {
	s := schemaOf(t, "n: int64")
	b := batchOf(s, 1<<14, func(c []column.Vector, row int) { column.Append(&c[0], int64(row)) })
	var file bytes.Buffer
	o := format.WriteOptions{RowGroupBytes: 1 << 20, PageBytes: 64 << 10, Encodings: map[string]format.Encoding{"n": format.Plain}, Concurrency: 2}
	w, err := write.NewWriter(&file, s, o)
	must.Succeed(t, err)
	for range 12 {
		must.Succeed(t, w.Write(b))
	}
	if n := file.Len(); n < 400<<10 || n > 700<<10 {
		t.Errorf("%d bytes are written after a group and a half", n)
	}
	must.Succeed(t, w.Flush())
	if n := file.Len(); n < 1536<<10 {
		t.Errorf("%d bytes are written after Flush", n)
	}
	must.Succeed(t, w.Close())
}

func TestZeroIsNotAbsent(t *testing.T) {
	s := schemaOf(t, "n: int32 id 0")
	meta := footerOf(t, writeFile(t, s, format.WriteOptions{}, batchOf(s, 3, func(c []column.Vector, _ int) { column.Append[int32](&c[0], 0) })))
	stats := meta.RowGroups[0].Columns[0].MetaData.Statistics
	if meta.RowGroups[0].Ordinal != compact.Some[int16](0) || meta.Schema[1].FieldID != compact.Some[int32](0) ||
		stats.NullCount != compact.Some[int64](0) || stats.DistinctCount.Valid {
		t.Errorf("got %v", meta)
	}
}

func TestNoRows(t *testing.T) {
	s := schemaOf(t, "n: int32")
	wantRows(t, writeFile(t, s, format.WriteOptions{}, column.NewBatch(s)), nil, s)
}

func TestPagesStartAtRows(t *testing.T) {
	s := schemaOf(t, "l: list<int32 not null> not null")
	b := batchOf(s, 100, func(c []column.Vector, row int) {
		column.Append(&c[0].Children[0], int32(row), 1, 2)
		c[0].AppendNested()
	})
	for _, v2 := range []bool{false, true} {
		file := writeFile(t, s, format.WriteOptions{PageBytes: 32, PageV2: v2}, b)
		_, offsets := indexesOf(t, file, firstChunk(t, file))
		var values int64
		for _, p := range offsets.PageLocations {
			var h parquet.PageHeader
			must.Get(new(compact.Decoder).Decode(file[p.Offset:], &h))
			if values != 3*p.FirstRowIndex {
				t.Fatalf("a page starts at value %d and row %d", values, p.FirstRowIndex)
			}
			if v2 {
				values += int64(h.DataPageHeaderV2.NumValues)
			} else {
				values += int64(h.DataPageHeader.NumValues)
			}
		}
		if n := len(offsets.PageLocations); n < 25 || values != 300 {
			t.Errorf("%d pages hold %d values", n, values)
		}
		wantRows(t, file, nil, s, b)
	}
}

func TestDictionaryGivesWay(t *testing.T) {
	s := schemaOf(t, "s: string")
	b := batchOf(s, 2500, func(c []column.Vector, row int) {
		if row%5 == 0 {
			c[0].AppendNull()
		} else {
			c[0].AppendString(fmt.Sprint("value ", row))
		}
	})
	file := writeFile(t, s, format.WriteOptions{DictionaryBytes: 128, RowGroupBytes: 20000, Encodings: map[string]format.Encoding{"s": format.Dictionary}}, b)
	wantRows(t, file, nil, s, b)
	groups := footerOf(t, file).RowGroups
	if len(groups) != 2 {
		t.Fatalf("%d row groups", len(groups))
	}
	for _, g := range groups {
		m := g.Columns[0].MetaData
		var h parquet.PageHeader
		must.Get(new(compact.Decoder).Decode(file[m.DictionaryPageOffset.Value:], &h))
		if len(m.EncodingStats) != 3 || m.EncodingStats[2].Encoding != parquet.EncodingPlain || h.UncompressedPageSize > 128 {
			t.Errorf("a dictionary of %d bytes, and the pages %v", h.UncompressedPageSize, m.EncodingStats)
		}
	}
}

func TestChoiceOfEncoding(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	s := schemaOf(t, "rising: int64\nfew: int64\nnoise: float64\ncity: string\ntoken: string\nurl: string\nlate: string\nsmooth: float64")
	b := batchOf(s, 40000, func(c []column.Vector, row int) {
		column.Append(&c[0], int64(7*row+r.IntN(7)))
		column.Append(&c[1], r.Int64N(9)<<40)
		column.Append(&c[2], r.NormFloat64())
		c[3].AppendString(fmt.Sprint("city ", r.IntN(500)))
		c[4].AppendString(fmt.Sprintf("%x", r.Uint64()))
		c[5].AppendString(fmt.Sprintf("catalogue/of/all/the/items/%08d", row))
		column.Append(&c[7], float64(float32(1000*r.Float64())))
		if row < 35000 {
			c[6].AppendNull()
		} else {
			c[6].AppendString(fmt.Sprintf("%x", r.Uint64()))
		}
	})
	const plain, coded, lengths = parquet.EncodingPlain, parquet.EncodingRLEDictionary, parquet.EncodingDeltaLengthByteArray
	for modern, encodings := range map[bool][]parquet.Encoding{
		false: {plain, coded, plain, coded, plain, plain, plain, plain},
		true:  {parquet.EncodingDeltaBinaryPacked, coded, plain, coded, lengths, parquet.EncodingDeltaByteArray, lengths, parquet.EncodingByteStreamSplit},
	} {
		file := writeFile(t, s, format.WriteOptions{Codec: compress.Snappy, Modern: modern}, b)
		wantRows(t, file, nil, s, b)
		for i, want := range encodings {
			if got := footerOf(t, file).RowGroups[0].Columns[i].MetaData.EncodingStats; got[len(got)-1].Encoding != want {
				t.Errorf("modern %t, %s: got %v, want %v", modern, s.Fields[i].Name, got, want)
			}
		}
	}
}

// The sample that spares a trial dictionary must see repeats, however they lie.
func TestRepeatsGetADictionary(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	s := schemaOf(t, "x: float64")
	for _, n := range []int{300, 4000, 30000} {
		for name, pick := range map[string]func(row int) int{
			"random": func(int) int { return r.IntN(n / 3) },
			"cycles": func(row int) int { return row % (n / 3) },
			"runs":   func(row int) int { return row / 3 },
		} {
			b := batchOf(s, n, func(c []column.Vector, row int) { column.Append(&c[0], float64(pick(row))) })
			if !firstChunk(t, writeFile(t, s, format.WriteOptions{}, b)).MetaData.DictionaryPageOffset.Valid {
				t.Errorf("%d rows in %s have no dictionary", n, name)
			}
		}
	}
}

func TestSortedFilesSuitLookups(t *testing.T) {
	s := schemaOf(t, "a: struct<x: int32, y: int64>")
	b := batchOf(s, 20000, func(c []column.Vector, row int) {
		column.Append[int32](&c[0].Children[0], 1)
		column.Append(&c[0].Children[1], int64(row))
		c[0].AppendNested()
	})
	file := writeFile(t, s, format.WriteOptions{SortBy: []string{"a.y", "a.x"}}, b)
	g := footerOf(t, file).RowGroups[0]
	if want := []parquet.SortingColumn{{ColumnIdx: 1}, {ColumnIdx: 0}}; !slices.Equal(g.SortingColumns, want) {
		t.Errorf("sorted by %v", g.SortingColumns)
	}
	if bounds, _ := indexesOf(t, file, &g.Columns[1]); len(bounds.MinValues) < 4 || bounds.BoundaryOrder != parquet.BoundaryOrderAscending {
		t.Errorf("got %v", bounds)
	}
}

func TestALookupDecompressesNoLargeDictionaryThatSavesLittle(t *testing.T) {
	s, r := schemaOf(t, "id: int32 not null, part: int64 not null"), rand.New(rand.NewPCG(1, 2))
	b := batchOf(s, 500_000, func(c []column.Vector, row int) {
		column.Append(&c[0], int32(row))
		column.Append(&c[1], r.Int64N(30_000))
	})
	for want, sortBy := range map[bool][]string{true: nil, false: {"id"}} {
		file := writeFile(t, s, format.WriteOptions{Codec: compress.Snappy, RowGroupBytes: 8 << 20, SortBy: sortBy}, b)
		if got := footerOf(t, file).RowGroups[0].Columns[1].MetaData.DictionaryPageOffset.Valid; got != want {
			t.Errorf("sorted by %v: has a dictionary: %v", sortBy, got)
		}
	}
}

// live returns the bytes that the heap holds.
func live() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// wideBatch returns one row of that many columns.
func wideBatch(t *testing.T, columns int) (column.Schema, *column.Batch) {
	var text strings.Builder
	for i := range columns / 2 {
		fmt.Fprintf(&text, "n%d: int64\ns%d: string\n", i, i)
	}
	s := schemaOf(t, text.String())
	return s, batchOf(s, 1, func(c []column.Vector, _ int) {
		for i := 0; i < len(c); i += 2 {
			column.Append(&c[i], int64(i))
			c[i+1].AppendString("value")
		}
	})
}

func TestMemoryForEachColumnAndChunk(t *testing.T) {
	const columns, groups = 1000, 20
	s, b := wideBatch(t, columns)
	before := live()
	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{})
	must.Succeed(t, err)
	must.Succeed(t, errors.Join(w.Write(b), w.Flush(), w.Write(b)))
	first := live()
	for range groups {
		must.Succeed(t, errors.Join(w.Flush(), w.Write(b)))
	}
	column, chunk := (first-before)/columns, (live()-first)/(columns*groups)
	t.Log(column, chunk)
	if column > 2048 || chunk > 200 {
		t.Errorf("%d bytes for each column, and %d for each chunk", column, chunk)
	}
	must.Succeed(t, w.Close())
}

func TestTheFooterCountsAgainstTheLimit(t *testing.T) {
	s, _ := wideBatch(t, 15000)
	if _, err := write.NewWriter(io.Discard, s, format.WriteOptions{MemoryLimit: 16 << 20}); !errors.Is(err, fault.ErrLimit) {
		t.Errorf("too many columns: %v", err)
	}
	s, b := wideBatch(t, 3000)
	var messages []string
	for _, workers := range []int{1, 64} {
		w, err := write.NewWriter(io.Discard, s, format.WriteOptions{MemoryLimit: 32 << 20, Concurrency: workers})
		must.Succeed(t, err)
		for i := 0; err == nil && i < 100; i++ {
			err = errors.Join(w.Write(b), w.Flush())
		}
		w.Abort()
		if !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "--memory-limit") {
			t.Fatalf("too many row groups: %v", err)
		}
		messages = append(messages, err.Error())
	}
	if messages[0] != messages[1] {
		t.Errorf("the workers change the failure: %q", messages)
	}
}

func TestDictionariesCountAgainstTheLimit(t *testing.T) {
	s := schemaOf(t, "n: int32")
	b := batchOf(s, 100_000, func(c []column.Vector, row int) { column.Append(&c[0], int32(row)) })
	for limit, want := range map[int64]int{0: 1, 8 << 20: 2} {
		o := format.WriteOptions{MemoryLimit: limit, Encodings: map[string]format.Encoding{"n": format.Dictionary}}
		if got := len(footerOf(t, writeFile(t, s, o, b, b)).RowGroups); got != want {
			t.Errorf("%d row groups under a limit of %d", got, limit)
		}
	}
}

func TestBloomFiltersCountAgainstTheLimit(t *testing.T) {
	s := schemaOf(t, "n: int32")
	b := batchOf(s, 250_000, func(c []column.Vector, row int) { column.Append(&c[0], int32(row)) })
	for limit, want := range map[int64]int{0: 1, 8 << 20: 2} {
		o := format.WriteOptions{MemoryLimit: limit, Bloom: []string{"n"}, Encodings: map[string]format.Encoding{"n": format.Plain}}
		if got := len(footerOf(t, writeFile(t, s, o, b, b)).RowGroups); got != want {
			t.Errorf("%d row groups under a limit of %d", got, limit)
		}
	}
}

func TestMemoryFollowsTheRowGroup(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes many row groups")
	}
	const rowBytes, groupBytes = 40_000, 4 << 20
	s, random := schemaOf(t, "b: binary"), rand.NewChaCha8([32]byte{})
	value := make([]byte, rowBytes)
	b := batchOf(s, 250, func(c []column.Vector, _ int) {
		random.Read(value)
		c[0].AppendBytes(value)
	})
	before := live()
	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{Codec: compress.Snappy, RowGroupBytes: groupBytes, Concurrency: 1})
	must.Succeed(t, err)
	for i := range 40 {
		must.Succeed(t, w.Write(b))
		if i%8 == 7 {
			if held := live() - before; held > 4*groupBytes {
				t.Fatalf("%d bytes are held after %d were written", held, (i+1)*b.Len*rowBytes)
			}
		}
	}
	must.Succeed(t, w.Close())
}

func TestWritingAllocatesByThePage(t *testing.T) {
	s := schemaOf(t, "n: int64\ns: string\nl: list<int32>")
	b := batchOf(s, 8192, func(c []column.Vector, row int) {
		column.Append(&c[0], int64(row))
		c[1].AppendString(fmt.Sprint(row % 100))
		column.Append(&c[2].Children[0], 1, int32(row))
		c[2].AppendNested()
	})
	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{Concurrency: 1})
	must.Succeed(t, err)
	if n := testing.AllocsPerRun(50, func() { must.Succeed(t, w.Write(b)) }); n > 20 {
		t.Errorf("%v allocations for a batch", n)
	}
}

func TestOptionsThatAreRefused(t *testing.T) {
	s := schemaOf(t, "b: bool\nf: float64\ns: string\nl: list<int32>")
	for want, o := range map[string]format.WriteOptions{
		`no column "x"`:                 {Bloom: []string{"x"}},
		"cannot have a Bloom filter":    {Bloom: []string{"b"}},
		"delta encoding does not apply": {Encodings: map[string]format.Encoding{"f": format.Delta}},
		"split encoding does not apply": {Encodings: map[string]format.Encoding{"s": format.ByteStreamSplit}},
		"cannot be sorted":              {SortBy: []string{"l"}},
	} {
		if _, err := write.NewWriter(io.Discard, s, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// writeError returns the error of writing b, which must name the first column.
func writeError(t *testing.T, s column.Schema, b *column.Batch) error {
	t.Helper()
	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{})
	must.Succeed(t, err)
	defer w.Abort()
	err = w.Write(b)
	if e, ok := errors.AsType[*fault.Error](err); !ok || !strings.HasPrefix(e.Column, s.Fields[0].Name) {
		t.Errorf("%v does not name the column", err)
	}
	return err
}

func TestRowThatIsTooLarge(t *testing.T) {
	s := schemaOf(t, "l: list<string>")
	b := column.NewBatch(s)
	elements := &b.Columns[0].Children[0]
	elements.Dict = &column.Vector{Type: elements.Type, Len: 1, Offsets: []int32{0, 1 << 20}, Data: make([]byte, 1<<20)}
	elements.Codes = make([]uint32, 2000)
	elements.Len = 2000
	b.Len = 1
	b.Columns[0].AppendNested()
	if err := writeError(t, s, b); !errors.Is(err, fault.ErrLimit) {
		t.Error(err)
	}
}

func TestNullKey(t *testing.T) {
	s := schemaOf(t, "m: map<string not null, int32>")
	s.Fields[0].Type.Fields[0].Nullable = true
	b := batchOf(s, 1, func(c []column.Vector, _ int) {
		c[0].Children[0].AppendNull()
		c[0].Children[1].AppendNull()
		c[0].AppendNested()
	})
	if err := writeError(t, s, b); !errors.Is(err, fault.ErrSchema) {
		t.Error(err)
	}
}

// A fullDisk takes so many bytes.
type fullDisk struct{ room int }

var errFull = errors.New("no room")

func (d *fullDisk) Write(b []byte) (int, error) {
	d.room -= len(b)
	if d.room < 0 {
		return 0, errFull
	}
	return len(b), nil
}

func TestEveryFailedWriteIsReported(t *testing.T) {
	s := schemaOf(t, "n: int64")
	b := batchOf(s, 20000, func(c []column.Vector, row int) { column.Append(&c[0], int64(row)) })
	o := format.WriteOptions{RowGroupBytes: 50000, Bloom: []string{"n"}, Encodings: map[string]format.Encoding{"n": format.Plain}}
	size := len(writeFile(t, s, o, b))
	for room := size - 1; room >= 0; room -= 9973 {
		o.Concurrency = 1 + room%2
		w, err := write.NewWriter(&fullDisk{room}, s, o)
		must.Succeed(t, err)
		err = w.Write(b)
		if err == nil {
			err = w.Close()
		}
		w.Abort()
		if !errors.Is(err, errFull) {
			t.Errorf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}
