package carbon_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/testkit/carbontest"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// everyForm returns two blocklets of two pages of 64 rows, with each form of page.
func everyForm(t *testing.T) *carbontest.Table {
	in := carbontest.Parse(t, `id: int32, tag: string, run: string, text: string, day: date, ok: bool, f: float64,
		l: list<int32>, s: struct<a: int32, b: date>, m: map<string, int32>, g1: string, g2: int64`,
		lines(256, func(i int) string {
			return fmt.Sprintf(`{"id":%d,"tag":"t%d","run":"r%d","text":"text %d","day":"2025-01-%02d","ok":%v,"f":%d.5,"l":[%d,1],"s":{"a":1,"b":"2025-01-01"},"m":{"k":1},"g1":"g","g2":2}`,
				i, i%3, i/32, i, 1+i%28, i%2 == 0, i, i)
		}))
	in.Options = write.Options{
		WriteOptions:    format.WriteOptions{SortBy: []string{"id", "tag"}, Inverted: []string{"tag"}, Groups: [][]string{{"g1", "g2"}}},
		PageRows:        64,
		BlockletRows:    128,
		DictionaryLimit: 20,
	}
	return in
}

// unchecked lets damage reach the code behind the checksums.
var unchecked = &columnar.Options{SkipChecksums: true}

// verify opens a path and verifies it.
func verify(t *testing.T, name string, o *columnar.Options) error {
	table, err := columnar.Open(t.Context(), name, o)
	if err != nil {
		return err
	}
	defer table.Close()
	return table.Verify(t.Context())
}

// scan opens a path and reads it as far as it can.
func scan(t *testing.T, name string, o *columnar.Options, q columnar.Query) ([]byte, error) {
	table, err := columnar.Open(t.Context(), name, o)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	s, err := table.Select(q.Columns)
	must.Succeed(t, err)
	return rowtest.Render(s, table.Batches(t.Context(), q))
}

func TestBadPagesAreNamed(t *testing.T) {
	in := everyForm(t)
	dir, all := save(t, in), rowtest.Append(nil, in.Schema, in.Rows)
	if got, err := scan(t, takeApart(t, dir).save(t), unchecked, columnar.Query{}); err != nil || !bytes.Equal(got, all) {
		t.Fatalf("the file does not survive being put together again: %v", err)
	}
	type edit = func(c *storedChunk, p *storedPage)
	set := func(at int, b ...byte) edit { return func(_ *storedChunk, p *storedPage) { copy(p.values[at:], b) } }
	short := func(_ *storedChunk, p *storedPage) { p.values = p.values[:len(p.values)-1] }
	long := func(_ *storedChunk, p *storedPage) { p.values = append(p.values, 0, 0, 0) }
	for _, c := range []struct {
		stored, column, message string
		edit                    edit
	}{
		{"id", "id", "bytes are not those of 64 values", short},
		{"f", "f", "bytes are not those of 64 values", long},
		{"day", "day", "bytes are not those of 64 values", short},
		{"ok", "ok", "a boolean is stored as 7", set(5, 7)},
		{"text", "text", "a length runs past its end", short},
		{"text", "text", "a length runs past its end", set(0, 0x7f, 0xff)},
		{"text", "text", "more values than rows", long},
		{"run", "run", "the code 9 is not in the dictionary", set(0, 0, 0, 9)},
		{"run", "run", "the code 0 is not in the dictionary", set(0, 0, 0, 0)},
		{"tag", "tag", "the code 16777215 is not in the dictionary", set(0, 255, 255, 255)},
		{"run", "run", "runs cover 65 rows of 64", func(_ *storedChunk, p *storedPage) { p.runs[3]++ }},
		{"run", "run", "runs cover 32 rows of 64", func(_ *storedChunk, p *storedPage) { p.runs = p.runs[:4] }},
		{"id", "id", "cannot have them", func(_ *storedChunk, p *storedPage) { p.runs = []byte{0, 0, 0, 64} }},
		{"tag", "tag", "the row id 64 is repeated, or past", func(_ *storedChunk, p *storedPage) { p.ids[5] = 64 }},
		{"tag", "tag", "is repeated", func(_ *storedChunk, p *storedPage) { p.ids[5] = p.ids[7] }},
		{"tag", "tag", "the row ids' length is wrong", func(_ *storedChunk, p *storedPage) { p.ids[0] = 1 }},
		{"tag", "tag", "the row id 56 is repeated", func(_ *storedChunk, p *storedPage) { p.ids[3] -= 2 }},
		{"tag", "tag", "0 of row ids", func(_ *storedChunk, p *storedPage) { p.ids = nil }},
		{"l", "l", "a list has 2 elements from 2 on, after 3 others", set(3, 3)},
		{"l", "l", "a list has -2 elements", set(0, 255, 255, 255, 254)},
		{"l.val", "l", "bytes are not those of 128 values", short},
		{"s", "s", "a struct has 3 members, not 2", set(1, 3)},
		{"s.b", "s.b", "a date of 3 bytes", set(3, 3)},
		{"m.val.key", "m.key", "the code 3 is not in the dictionary", set(2, 3)},
		{"g1", "g1", "64 records take", long},
		{"g1", "g1", "a length runs past its end", set(1, 255, 255, 255, 255)},
		{"id", "id", "the encoder metadata is cut short", func(_ *storedChunk, p *storedPage) { p.EncoderMeta[0] = p.EncoderMeta[0][:9] }},
		{"id", "id", "does not suit int32", func(_ *storedChunk, p *storedPage) { p.Encoders[0] = carbondata.EncodingAdaptiveFloating }},
		{"id", "id", "count of 63 rows", func(_ *storedChunk, p *storedPage) { p.NumberOfRowsInpage.Value-- }},
		{"id", "id", "no credible size", func(_ *storedChunk, p *storedPage) { p.Presence.PresentBitStream = []byte{255, 255, 255, 255, 7} }},
		{"text", "text", "out of place", func(c *storedChunk, _ *storedPage) { c.placed = func() { c.header.PageOffset[1] = math.MaxInt32 } }},
		{"text", "text", "out of place", func(c *storedChunk, _ *storedPage) { c.placed = func() { c.header.PageOffset[1] = 0 } }},
		{"text", "text", "out of place", func(c *storedChunk, _ *storedPage) { c.placed = func() { c.header.PageLength[1]++ } }},
		{"text", "text", "-1 bytes of data", func(c *storedChunk, p *storedPage) { c.placed = func() { p.DataPageLength = -1 } }},
	} {
		t.Run(c.stored+": "+c.message, func(t *testing.T) {
			f := takeApart(t, dir)
			chunk := &f.chunks[1][f.column(c.stored)]
			c.edit(chunk, &chunk.pages[1])
			name := f.save(t)
			got, err := scan(t, name, unchecked, columnar.Query{})
			e := wantError(t, err, columnar.ErrCorrupt, c.message)
			if e.File != name || e.Part != "blocklet 1, page 1" || e.Column != c.column || e.Offset <= 0 {
				t.Errorf("the wrong place: %v", err)
			}
			if !bytes.HasPrefix(all, got) {
				t.Error("the rows before the error are wrong")
			}
		})
	}
}

func TestBadMetadataIsNamed(t *testing.T) {
	dir := save(t, everyForm(t))
	footer := func(edit func(*carbondata.BlockletInfo3)) func(*storedFile) {
		return func(f *storedFile) { f.placed = func() { edit(&f.footer.BlockletInfoList3[1]) } }
	}
	entry := func(name string, edit func(*carbondata.ColumnSchema)) func(*storedFile) {
		return func(f *storedFile) { edit(&f.header.ColumnSchema[f.column(name)]) }
	}
	chunk := func(name string, edit func(*carbondata.DataChunk3)) func(*storedFile) {
		return func(f *storedFile) { edit(&f.chunks[1][f.column(name)].header) }
	}
	corrupt, unsupported := columnar.ErrCorrupt, errors.ErrUnsupported
	for _, c := range []struct {
		kind           error
		place, message string
		edit           func(*storedFile)
	}{
		{corrupt, "blocklet 1, column tag", "out of place", footer(func(b *carbondata.BlockletInfo3) { b.ColumnDataChunksOffsets[1] = -1 })},
		{corrupt, "blocklet 1, column id", "out of place", footer(func(b *carbondata.BlockletInfo3) { b.ColumnDataChunksOffsets[0] = math.MaxInt64 })},
		{corrupt, "blocklet 1, column tag", "out of place", footer(func(b *carbondata.BlockletInfo3) { b.ColumnDataChunksLength[0] = math.MaxInt32 })},
		{corrupt, "blocklet 1, column id", "header ends early", footer(func(b *carbondata.BlockletInfo3) { b.ColumnDataChunksLength[0]-- })},
		{corrupt, "blocklet 1", "its end", footer(func(b *carbondata.BlockletInfo3) { b.MeasureOffsets++ })},
		{corrupt, "blocklet 1", "0 lengths", footer(func(b *carbondata.BlockletInfo3) { b.ColumnDataChunksLength = nil })},
		{corrupt, "blocklet 1", "1 checksums", footer(func(b *carbondata.BlockletInfo3) { b.ChunkHeaderCRC = b.ChunkHeaderCRC[:1] })},
		{corrupt, "blocklet 1", "-1 rows", footer(func(b *carbondata.BlockletInfo3) { b.NumRows = -1 })},
		{corrupt, "blocklet 1", "2147483647 pages", footer(func(b *carbondata.BlockletInfo3) { b.NumberNumberOfPages = math.MaxInt32 })},
		{corrupt, "offset", "the file says 256", footer(func(b *carbondata.BlockletInfo3) { b.NumRows-- })},
		{corrupt, "blocklet 1, column id", "the chunk has 1 pages", chunk("id", func(h *carbondata.DataChunk3) { h.DataChunkList = h.DataChunkList[:1] })},
		{corrupt, "blocklet 1, column run", "fewer values than codes", chunk("run", func(h *carbondata.DataChunk3) { h.LocalDictionary.DictionaryValues = snappy(255) })},
		{corrupt, "blocklet 1, column run", "more values than codes", chunk("run", func(h *carbondata.DataChunk3) { h.LocalDictionary.DictionaryValues = snappy(4) })},
		{corrupt, "column g2", "the schema ends", entry("g2", func(e *carbondata.ColumnSchema) {
			e.DataType = carbondata.DataTypeStruct
			e.NumChild = compact.Some[int32](99)
			e.Encoders = nil
		})},
		{corrupt, "column f", "the type is decimal", entry("f", func(e *carbondata.ColumnSchema) { e.DataType = carbondata.DataTypeDecimal })},

		{unsupported, "", "format V2", func(f *storedFile) { f.header.Version = 2 }},
		{unsupported, "", "format V4", func(f *storedFile) { f.header.Version = 4 }},
		{unsupported, "", "streaming segment", func(f *storedFile) { f.header.SyncMarker = []byte("sync") }},
		{unsupported, "column run", "global dictionary", entry("run", func(e *carbondata.ColumnSchema) { e.Encoders = []carbondata.Encoding{carbondata.EncodingDictionary} })},
		{unsupported, "column run", "the layout of CarbonData 1.x", entry("run", func(e *carbondata.ColumnSchema) { e.Columnar = false })},
		{unsupported, "column run", "the data type", entry("run", func(e *carbondata.ColumnSchema) { e.DataType = 77 })},
		{unsupported, "column run", "a later release", entry("run", func(e *carbondata.ColumnSchema) { e.Encoders = []carbondata.Encoding{101} })},
		{unsupported, "page 0, column id", "the encoding", chunk("id", func(h *carbondata.DataChunk3) { h.DataChunkList[0].Encoders[0] = 101 })},
		{unsupported, "page 0, column id", "CarbonData 1.1", chunk("id", func(h *carbondata.DataChunk3) { h.DataChunkList[0].Encoders[0] = carbondata.EncodingDelta })},
		{unsupported, "page 0, column id", "row-major", chunk("id", func(h *carbondata.DataChunk3) { h.DataChunkList[0].RowMajor = true })},
		{unsupported, "page 0, column id", `the compressor "lzo"`, chunk("id", func(h *carbondata.DataChunk3) { h.DataChunkList[0].ChunkMeta.CompressorName = compact.Some("lzo") })},
	} {
		t.Run(c.message, func(t *testing.T) {
			f := takeApart(t, dir)
			c.edit(f)
			name := f.save(t)
			_, err := scan(t, name, unchecked, columnar.Query{})
			wantError(t, err, c.kind, name, c.place, c.message)
		})
	}
}

// Files of V1 and V2 have no header, and a footer that starts with the version.
func TestOldVersionsAreRefusedByName(t *testing.T) {
	for version := range byte(2) {
		dir := t.TempDir()
		name := filepath.Join(dir, "part-0-0-1.carbondata")
		must.Succeed(t, os.WriteFile(name, append([]byte("pages"), 0x15, 2*version+2, 0x16, 2, 0, 0, 0, 0, 0, 0, 0, 0, 5), 0o644))
		for _, path := range []string{dir, name} {
			_, err := scan(t, path, nil, columnar.Query{})
			wantError(t, err, errors.ErrUnsupported, name, fmt.Sprint("format V", version+1))
		}
	}
}

func TestIndexAndDataMustAgree(t *testing.T) {
	in := everyForm(t)
	in.Options.FileBytes, in.Options.PageBytes = 1, 0
	in.Rows = in.Gather([]int32{0, 1, 2})
	dir := save(t, in)
	second, index := files(t, dir, ".carbondata")[1], files(t, dir, ".carbonindex")[0]
	data := readFile(t, second)

	must.Succeed(t, os.WriteFile(second, data[:len(data)-1], 0o644))
	_, err := scan(t, dir, nil, columnar.Query{})
	wantError(t, err, columnar.ErrCorrupt, second, filepath.Base(index), "truncated")

	must.Succeed(t, os.WriteFile(second, bytes.ReplaceAll(data, []byte("text 1"), []byte("text 7")), 0o644))
	wantError(t, verify(t, dir, unchecked), columnar.ErrCorrupt, second, "does not agree")

	// Another file's chunks are whole, but the index has other checksums.
	must.Succeed(t, os.WriteFile(second, readFile(t, files(t, dir, ".carbondata")[0]), 0o644))
	must.Succeed(t, os.Truncate(second, int64(len(data))))
	_, err = scan(t, dir, nil, columnar.Query{})
	wantError(t, err, columnar.ErrCorrupt, second, "checksum")

	must.Succeed(t, os.Remove(second))
	_, err = scan(t, dir, nil, columnar.Query{})
	wantError(t, err, fs.ErrNotExist, second, filepath.Base(index), "missing")
}

func TestAnIndexNamesAnImpossibleFile(t *testing.T) {
	dir := save(t, everyForm(t))
	index := files(t, dir, ".carbonindex")[0]
	intact := readFile(t, index)
	for _, prefix := range []string{"pa\x00t-", "pa\xfft-"} {
		must.Succeed(t, os.WriteFile(index, bytes.ReplaceAll(intact, []byte("part-"), []byte(prefix)), 0o644))
		_, err := scan(t, dir, unchecked, columnar.Query{})
		wantError(t, err, columnar.ErrCorrupt, "cannot have this name")
	}
}

func TestVerifyFindsWhatWouldMisleadAFilter(t *testing.T) {
	dir := save(t, everyForm(t))
	for message, edit := range map[string]func(f *storedFile){
		"blocklet 1, column text": func(f *storedFile) {
			f.footer.BlockletIndexList[1].MinMaxIndex.MaxValues[f.column("text")] = []byte("text 2")
		},
		"page 1, column text": func(f *storedFile) { f.chunks[1][f.column("text")].pages[1].MinMax.MaxValues[0] = []byte("text 2") },
		"do not ascend":       func(f *storedFile) { slices.Reverse(f.chunks[1][0].pages[1].values) },
	} {
		f := takeApart(t, dir)
		edit(f)
		wantError(t, verify(t, f.save(t), unchecked), columnar.ErrCorrupt, message)
	}
}

// Nothing recovers from a panic, so one would end the test.
func TestDamagedCorpusGivesRowsOrAClearError(t *testing.T) {
	corpus(t, func(t *testing.T, from string) {
		whole, dir := open(t, from), t.TempDir()
		if whole.NumRows() > 3000 {
			return
		}
		must.Succeed(t, os.CopyFS(dir, os.DirFS(from)))
		r, rows := rand.New(rand.NewPCG(7, 7)), collect(t, whole, columnar.Query{})
		names := slices.Concat(files(t, dir, ".carbondata"), files(t, dir, ".carbondata"), files(t, dir, ".carbonindex*"))
		for i := range 24 {
			if testmode.Omits(i) {
				continue
			}
			name := names[r.IntN(len(names))]
			intact, path := readFile(t, name), dir
			must.Succeed(t, os.WriteFile(name, damage(r, intact), 0o644))
			if strings.HasSuffix(name, ".carbondata") && r.IntN(2) == 0 {
				path = name
			}
			readDamaged(t, path, randtable.NewFilter(r, whole.Schema(), rows))
			must.Succeed(t, os.WriteFile(name, intact, 0o644))
		}
	})
}

func damage(r *rand.Rand, intact []byte) []byte {
	if r.IntN(6) == 0 {
		return intact[:r.IntN(len(intact))]
	}
	data := slices.Clone(intact)
	for range 1 + r.IntN(3) {
		at := r.IntN(len(data))
		data[at] = []byte{0, 255, data[at] + 1, data[at] - 2, data[at] ^ 1<<r.IntN(8)}[r.IntN(5)]
	}
	return data
}

func readDamaged(t *testing.T, path string, f randtable.Filter) {
	isClear := func(err error) {
		known := slices.ContainsFunc([]error{columnar.ErrCorrupt, columnar.ErrSchema, columnar.ErrLimit, errors.ErrUnsupported, fs.ErrNotExist},
			func(kind error) bool { return errors.Is(err, kind) })
		e, placed := errors.AsType[*columnar.Error](err)
		if err != nil && (!known || !placed || e.File == "" && !errors.Is(err, columnar.ErrSchema)) {
			t.Errorf("an unclear error: %v", err)
		}
	}
	table, err := columnar.Open(t.Context(), path, &columnar.Options{MemoryLimit: 64 << 20, Concurrency: 1, SkipChecksums: true})
	isClear(err)
	if err != nil {
		return
	}
	defer table.Close()
	isClear(table.Verify(t.Context()))
	fields := table.Schema().Fields
	last := fields[len(fields)-1]
	for _, q := range []columnar.Query{{Where: columnar.Where(f.Text, f.Args...), Limit: 50}, {Columns: []string{colpath.Join(last.Name)}}} {
		s := table.Schema()
		if q.Columns != nil {
			s = column.Schema{Fields: []column.Field{last}}
		}
		_, err := rowtest.Render(s, table.Batches(t.Context(), q))
		isClear(err)
	}
}
