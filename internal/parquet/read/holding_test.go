package read_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// A countedInput is a file in memory that counts its reads.
type countedInput struct {
	file  []byte
	reads int
}

func (in *countedInput) Size() int64 { return int64(len(in.file)) }

func (in *countedInput) ReadAt(p []byte, off int64) error {
	in.reads++
	_, err := bytes.NewReader(in.file).ReadAt(p, off)
	return err
}

// An openGroup is a file's first row group, with a reader for each column and no engine.
type openGroup struct {
	format.Group
	input   *countedInput
	budget  *memory.Budget
	readers []format.Reader
}

func openFirstGroup(file []byte, limit int64) *openGroup {
	f := must.Get(read.Open(&format.Env{Input: &countedInput{file: file}, Budget: memory.NewBudget(0)}, nil))
	g := &openGroup{input: &countedInput{file: file}, budget: memory.NewBudget(limit)}
	g.Group = must.Get(f.Open(0, &format.Env{Input: g.input, Budget: g.budget}))
	columns, _ := format.Whole(f.Schema().Fields, 0)
	for i := range columns {
		g.readers = append(g.readers, must.Get(g.Column(&columns[i], format.Ranges{}.Add(0, f.Rows(0)))))
	}
	return g
}

// read takes n rows of every column, and returns the last column's.
func (g *openGroup) read(n int) *column.Vector {
	v := new(column.Vector)
	for _, r := range g.readers {
		must.Get(0, r.Read(v, n, 1<<30))
	}
	return v
}

func noise(n int) []byte {
	b := make([]byte, n)
	rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func (p page) holding(body []byte) page {
	p.body = body
	return p
}

// snappyFile returns a file of those pages, compressed.
func snappyFile(e parquet.SchemaElement, rows int64, pages ...page) []byte {
	for i := range pages {
		p := &pages[i]
		levels := 0
		if h := p.DataPageHeaderV2; h != nil {
			levels = int(h.DefinitionLevelsByteLength)
		}
		p.UncompressedPageSize = int32(len(p.body))
		p.body = compress.Encode(compress.Snappy, compress.Fast, slices.Clone(p.body[:levels]), p.body[levels:])
	}
	return handmade{e, rows, pages, inChunk(func(m *parquet.ColumnMetaData) {
		m.Codec = parquet.CompressionCodecSnappy
		m.NumValues = rows
	})}.bytes()
}

func TestAColumnHoldsOneCopyOfItsPage(t *testing.T) {
	const size, rows = 1_000_000, 250_000
	const oneCopy, state = 1<<20 + 8<<10, 8 << 10
	run := func(n int) string { return fmt.Sprintf("%x", binary.AppendUvarint(nil, uint64(n)<<1)) }
	levels := unhex(run(rows) + "01")
	v2 := parquet.PageHeader{Type: parquet.PageTypeDataPageV2, DataPageHeaderV2: &parquet.DataPageHeaderV2{
		NumValues: rows, NumRows: rows, DefinitionLevelsByteLength: int32(len(levels)),
	}}
	images := bytes.Repeat(append(binary.LittleEndian.AppendUint32(nil, 9996), noise(9996)...), 100)
	numbers := dictionaryPage(rows, "").holding(noise(size))
	for name, c := range map[string]struct {
		file          []byte
		middle, atEnd int64
	}{
		"version 1":               {snappyFile(int32s, rows, dataPage(rows, plain, "").holding(noise(size))), oneCopy, state},
		"version 2":               {snappyFile(leaf(optional, parquet.TypeInt32), rows, page{v2, slices.Concat(levels, noise(size))}), oneCopy, state},
		"a dictionary of numbers": {snappyFile(int32s, rows, numbers, dataPage(rows, coded, "01"+run(rows)+"01")), oneCopy, state},
		"a dictionary of bytes":   {snappyFile(text(required), rows, dictionaryPage(100, "").holding(images), dataPage(rows, coded, "01"+run(rows)+"01")), oneCopy, oneCopy},
		"a page after the dictionary's last": {
			snappyFile(int32s, rows, numbers, dataPage(1, coded, "01 02 01"), dataPage(rows-1, plain, "").holding(noise(size-4))), oneCopy, state,
		},
	} {
		g := openFirstGroup(c.file, 0)
		g.read(10)
		middle := g.budget.Used()
		g.read(rows - 10)
		atEnd := g.budget.Used()
		g.Close()
		if middle < size || middle > c.middle || atEnd > c.atEnd || g.budget.Used() != 0 {
			t.Errorf("%s: held %d bytes, then %d after the last row, and %d when closed", name, middle, atEnd, g.budget.Used())
		}
	}
}

func TestALargeDictionaryIsVerifiedInLittleMoreThanItsSize(t *testing.T) {
	const images, size = 100, 60_000
	image := append(binary.LittleEndian.AppendUint32(nil, size), bytes.Repeat([]byte("pixels"), size/6)...)
	file := snappyFile(leaf(required, parquet.TypeByteArray), 2, dictionaryPage(images, "").holding(bytes.Repeat(image, images)), dataPage(2, coded, "07 04 63"))
	g := openFirstGroup(file, images*size*5/4)
	g.Close()
	if err := g.Verify(); err != nil {
		t.Error(err)
	}
}

func TestPagesThatAlternateDoNotDecodeTheDictionaryForEach(t *testing.T) {
	const pairs = 50
	pages := []page{dictionaryPage(100_000, "").holding(noise(400_000))}
	for range pairs {
		pages = append(pages, dataPage(1, coded, "01 02 00"), dataPage(1, plain, "07000000"))
	}
	g := openFirstGroup(handmade{int32s, 2 * pairs, pages, nil}.bytes(), 0)
	defer g.Close()
	got := column.Values[int32](*g.read(2 * pairs))
	want := slices.Repeat([]int32{int32(binary.LittleEndian.Uint32(noise(4))), 7}, pairs)
	if !slices.Equal(got, want) || g.input.reads > 8 {
		t.Errorf("got %v in %d reads", got, g.input.reads)
	}
}

// sideBySide returns a file of n columns, each with its own copy of deltaPage.
func sideBySide(n int) []byte {
	return handmade{int32s, 8, slices.Repeat([]page{deltaPage}, n), func(m *parquet.FileMetaData) {
		m.Schema[0].NumChildren.Value = int32(n)
		m.Schema = append(m.Schema[:1], slices.Repeat(m.Schema[1:], n)...)
		all := m.RowGroups[0].Columns[0].MetaData
		m.RowGroups[0].Columns = make([]parquet.ColumnChunk, n)
		for i := range n {
			one := *all
			one.NumValues = 8
			one.TotalCompressedSize /= int64(n)
			one.DataPageOffset += int64(i) * one.TotalCompressedSize
			m.RowGroups[0].Columns[i].MetaData = &one
		}
	}}.bytes()
}

func TestASmallRowGroupTakesOneRead(t *testing.T) {
	g := openFirstGroup(sideBySide(100), 0)
	got := column.Values[int32](*g.read(8))
	g.Close()
	if !slices.Equal(got, []int32{7, 5, 3, 1, 2, 3, 4, 5}) || g.input.reads != 1 || g.budget.Used() != 0 {
		t.Errorf("got %v in %d reads, and %d bytes are still held", got, g.input.reads, g.budget.Used())
	}
}

func TestAReaderIsSmallAndCounted(t *testing.T) {
	testmode.NeedExactAllocations(t)
	const columns = 2000
	file := sideBySide(columns)
	before := liveHeap()
	g := openFirstGroup(file, 0)
	defer g.Close()
	g.read(1)
	held, counted := (liveHeap()-before)/columns, g.budget.Used()/columns
	if held > 4<<10 || held > counted*5/4 {
		t.Errorf("a column holds %d bytes, and counts %d", held, counted)
	}
	t.Logf("a column holds %d bytes, and counts %d", held, counted)
}
