package carbon_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/read"
	"github.com/colophon/colophon/internal/carbon/write"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/testkit/carbontest"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// A shape is a small table with a column v, and a filter that keeps some rows.
type shape struct {
	name, schema string
	rows         int
	line         func(i int) string
	where        string
	options      write.Options
}

func numbers(i int) string {
	if i%7 == 3 {
		return `{"v":null}`
	}
	return fmt.Sprintf(`{"v":%d}`, i*i)
}

func pairs(i int) string { return fmt.Sprintf(`{"k":%d,"v":"t%d"}`, i, i%3) }

func runs(i int) string { return fmt.Sprintf(`{"v":"r%d"}`, i/20) }

// nested leaves the second page of the list's elements empty.
func nested(i int) string {
	if i >= 2 {
		return `{"v":[]}`
	}
	return fmt.Sprintf(`{"v":[{"a":%d},null]}`, i)
}

var shapes = []shape{
	{"empty", "v: int32", 0, numbers, "v = 4", write.Options{}},
	{"plain", "v: int64", 20, numbers, "v = 4", write.Options{WriteOptions: format.WriteOptions{Metadata: owner}}},
	{"zstd", "v: float64", 20, numbers, "v > 4", write.Options{WriteOptions: format.WriteOptions{Codec: compress.Zstd}}},
	{"gzip", "v: int32", 20, numbers, "v is null", write.Options{WriteOptions: format.WriteOptions{Codec: compress.Gzip}}},
	{"blocklets", "v: int32", 20, numbers, "v = 144", write.Options{PageRows: 5, BlockletRows: 10}},
	{"sorted", "k: int32, v: string", 12, pairs, "k = 7", write.Options{WriteOptions: format.WriteOptions{SortBy: []string{"k"}}, PageRows: 6, DictionaryLimit: -1}},
	{"inverted", "k: int32, v: string", 12, pairs, "v = 't1'", write.Options{WriteOptions: format.WriteOptions{SortBy: []string{"k", "v"}, Inverted: []string{"v"}}}},
	{"dictionary with runs", "v: string", 80, runs, "v = 'r2'", write.Options{PageRows: 40}},
	{"nested", "v: list<struct<a: int32>>", 4, nested, "v is not null", write.Options{PageRows: 2}},
	{"group", "k: int32, v: string", 8, pairs, "k = 5", write.Options{WriteOptions: format.WriteOptions{Groups: [][]string{{"k", "v"}}}, PageRows: 4}},
}

func (s shape) save(t *testing.T) string {
	in := carbontest.Parse(t, s.schema, lines(s.rows, s.line))
	in.Options = s.options
	return save(t, in)
}

// answers returns a table's schema and metadata, its filtered rows, and all its rows.
// It stops at the first error.
func (s shape) answers(t *testing.T, table *columnar.Table) ([]byte, error) {
	all := fmt.Appendln(nil, table.Schema(), table.Metadata(), table.NumRows())
	for _, q := range []columnar.Query{{Where: columnar.Where(s.where)}, {}} {
		rows, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), q))
		all = append(all, rows...)
		if err != nil {
			return all, err
		}
	}
	return all, nil
}

// checkDamaged wants Verify to fail on a checksum, and queries to do so or be right.
func (s shape) checkDamaged(t *testing.T, table *columnar.Table, err error, want []byte) error {
	if err != nil {
		return isChecksumError(err)
	}
	defer table.Close()
	got, err := s.answers(t, table)
	if !bytes.HasPrefix(want, got) || err == nil && len(got) < len(want) {
		return fmt.Errorf("wrong answers:\n%s", got)
	}
	verified := isChecksumError(table.Verify(t.Context()))
	if err == nil {
		return verified
	}
	return errors.Join(isChecksumError(err), verified)
}

func isChecksumError(err error) error {
	e, placed := errors.AsType[*columnar.Error](err)
	if !placed || e.File == "" || !errors.Is(err, columnar.ErrCorrupt) || !strings.Contains(e.Err.Error(), "checksum") {
		return fmt.Errorf("got %v, want a checksum error", err)
	}
	return nil
}

var serial = &columnar.Options{Concurrency: 1}

func TestEveryFlippedBitOfADataFileIsCaught(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			name := files(t, s.save(t), ".carbondata")[0]
			must.Succeed(t, verify(t, name, nil))
			want, err := s.answers(t, open(t, name))
			must.Succeed(t, err)
			data := readFile(t, name)
			for bit := range 8 * len(data) {
				if testmode.Omits(bit) {
					continue
				}
				data[bit/8] ^= 1 << (bit % 8)
				table, err := columnar.OpenSources(t.Context(), serial, bytes.NewReader(data))
				if !read.StartsWithHeader(data) {
					wantError(t, err, columnar.ErrCorrupt, "offset 0", "neither a Parquet nor a CarbonData file")
				} else if err := s.checkDamaged(t, table, err, want); err != nil {
					t.Fatalf("byte %d, bit %d: %v", bit/8, bit%8, err)
				}
				data[bit/8] ^= 1 << (bit % 8)
			}
		})
	}
}

// In a folder the index stands for the header and the footer. The test flips each
// bit of the index, and one in each byte of the data file.
func TestFlippedBitsOfAFolderAreCaught(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 2))
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			dir := s.save(t)
			must.Succeed(t, verify(t, dir, nil))
			want, err := s.answers(t, open(t, dir))
			must.Succeed(t, err)
			for _, name := range files(t, dir, "") {
				f, err := os.OpenFile(name, os.O_WRONLY, 0)
				must.Succeed(t, err)
				defer f.Close()
				for at, intact := range readFile(t, name) {
					if testmode.Omits(at) {
						continue
					}
					bits := r.Perm(8)
					if filepath.Ext(name) == ".carbondata" {
						bits = bits[:1]
					}
					for _, bit := range bits {
						setByte(t, f, at, intact^1<<bit)
						table, err := columnar.Open(t.Context(), dir, serial)
						if err := s.checkDamaged(t, table, err, want); err != nil {
							t.Fatalf("%s, byte %d, bit %d: %v", filepath.Base(name), at, bit, err)
						}
					}
					setByte(t, f, at, intact)
				}
			}
		})
	}
}

func setByte(t *testing.T, f *os.File, at int, b byte) {
	_, err := f.WriteAt([]byte{b}, int64(at))
	must.Succeed(t, err)
}

// replace changes the first occurrence of old in a file.
func replace(t *testing.T, name, old, new string) {
	data := readFile(t, name)
	if !bytes.Contains(data, []byte(old)) {
		t.Fatalf("%s lacks %q", name, old)
	}
	must.Succeed(t, os.WriteFile(name, bytes.Replace(data, []byte(old), []byte(new), 1), 0o644))
}

// words has two blocklets of two pages. Snappy leaves each page's one value as it is.
func words(t *testing.T) (dir, data, index string) {
	all := []string{"a", "b", "c", "d"}
	in := carbontest.Parse(t, "word: string", lines(4, func(i int) string { return `{"word":"` + all[i] + `"}` }))
	in.Options = write.Options{WriteOptions: format.WriteOptions{Metadata: owner}, PageRows: 1, BlockletRows: 2, DictionaryLimit: -1}
	dir = save(t, in)
	return dir, files(t, dir, ".carbondata")[0], files(t, dir, ".carbonindex")[0]
}

// The last page of words, and its minimum in the chunk's header.
const (
	lastPage    = "\x00\x01d"
	lastMinimum = "\x18\x01d"
)

func TestChecksumErrorsNameThePlaceAndCanBeSkipped(t *testing.T) {
	for _, c := range []struct{ suffix, old, new, place, what string }{
		{".carbondata", lastPage, "\x00\x01e", "blocklet 1, page 1, column word, offset", "page"},
		{".carbondata", lastMinimum, "\x18\x01c", "blocklet 1, column word, offset", "chunk's header"},
		{".carbondata", "word", "ward", "offset 0", "file's header"},
		{".carbondata", "billing", "balling", "offset", "footer"},
		{".carbondata", "CRC32C", "CRC32D", "offset", "footer is missing"},
		{".carbonindex", "word", "ward", "", "index"},
		{".carbonindex", "CRC32C", "CRC32D", "", "index is missing"},
	} {
		t.Run(c.what, func(t *testing.T) {
			dir, path, _ := words(t)
			name := files(t, dir, c.suffix)[0]
			replace(t, name, c.old, c.new)
			if name != path {
				path = dir
			}
			_, err := scan(t, path, nil, columnar.Query{})
			wantError(t, err, columnar.ErrCorrupt, name+": "+c.place, "the checksum of the "+c.what)
			rows, err := scan(t, path, unchecked, columnar.Query{})
			if err != nil || bytes.Count(rows, []byte("\n")) != 4 {
				t.Errorf("with SkipChecksums: %s%v", rows, err)
			}
		})
	}
}

func TestALookupChecksOnlyWhatItReads(t *testing.T) {
	dir, data, _ := words(t)
	replace(t, data, lastPage, "\x00\x01e")
	replace(t, data, "billing", "balling")
	table := open(t, dir)
	if got := render(t, table, columnar.Query{Where: columnar.Where("word = 'c'")}); string(got) != `{"word":"c"}`+"\n" {
		t.Errorf("got %s", got)
	}
	if got := table.Metadata(); !maps.Equal(got, map[string]string{"owner": "billing"}) {
		t.Errorf("the metadata is %v", got)
	}
}

func TestATruncatedIndexIsCaught(t *testing.T) {
	dir, _, index := words(t)
	intact := readFile(t, index)
	for n := range intact {
		must.Succeed(t, os.WriteFile(index, intact[:n], 0o644))
		wantError(t, verify(t, dir, nil), columnar.ErrCorrupt, index)
	}
}

// withChecksum ends a struct that starts at data[from] as docs/carbondata.md says.
func withChecksum(data []byte, from int) []byte {
	data = append(data[:len(data)-1], "\x08\x90\x03\x0c\xffCRC32C\xff"...)
	data = binary.BigEndian.AppendUint32(data, crc32.Checksum(data[from:], crc32.MakeTable(crc32.Castagnoli)))
	return append(data, 0)
}

func TestAFooterWithTheRightChecksumIsStillDoubted(t *testing.T) {
	dir, name, _ := words(t)
	intact, footer := readFile(t, name), takeApart(t, dir).footer
	footerAt := binary.BigEndian.Uint64(intact[len(intact)-8:])
	rebuild := func() []byte {
		data := encode(t, slices.Clone(intact[:footerAt]), &footer)
		return binary.BigEndian.AppendUint64(withChecksum(data, int(footerAt)), footerAt)
	}
	if !bytes.Equal(rebuild(), intact) {
		t.Fatal("the footer's checksum is not laid out as documented")
	}
	for _, offset := range []int64{-1, 1 << 40} {
		footer.BlockletInfoList3[0].ColumnDataChunksOffsets[0] = offset
		must.Succeed(t, os.WriteFile(name, rebuild(), 0o644))
		wantError(t, verify(t, name, nil), columnar.ErrCorrupt, "out of place")
	}
}

// Java merges index files by copying their bytes.
func TestAMergedIndexKeepsItsChecksum(t *testing.T) {
	dir, _, index := words(t)
	data := encode(t, nil, &carbondata.MergedBlockIndexHeader{FileNames: []string{filepath.Base(index)}})
	data = encode(t, data, &carbondata.MergedBlockIndex{FileData: [][]byte{readFile(t, index)}})
	merged := filepath.Join(dir, "0_1.carbonindexmerge")
	must.Succeed(t, os.WriteFile(merged, data, 0o644))
	must.Succeed(t, os.Remove(index))
	must.Succeed(t, verify(t, dir, nil))

	replace(t, merged, "word", "ward")
	wantError(t, verify(t, dir, nil), columnar.ErrCorrupt, merged, "the checksum of the index")
}

// Java drops the fields that it does not know if it decodes an index and writes it again.
func TestAnIndexWithoutChecksumsStillServes(t *testing.T) {
	dir, data, index := words(t)
	var header carbondata.IndexHeader
	rest := readFile(t, index)
	rest = rest[decode(t, rest, &header):]
	header.HasChecksums.Valid, header.ExtraInfo = false, nil
	rewritten := encode(t, nil, &header)
	for len(rest) > 0 {
		var block carbondata.BlockIndex
		rest = rest[decode(t, rest, &block):]
		block.BlockletInfo.ChunkHeaderCRC = nil
		rewritten = encode(t, rewritten, &block)
	}
	must.Succeed(t, os.WriteFile(index, rewritten, 0o644))
	must.Succeed(t, verify(t, dir, nil))
	if got := open(t, dir).Metadata(); !maps.Equal(got, map[string]string{"owner": "billing"}) {
		t.Errorf("the metadata is %v", got)
	}

	replace(t, data, lastPage, "\x00\x01e")
	_, err := scan(t, dir, nil, columnar.Query{})
	wantError(t, err, columnar.ErrCorrupt, "the checksum of the page")
	replace(t, data, lastMinimum, "\x18\x01c")
	wantError(t, verify(t, dir, nil), columnar.ErrCorrupt, "the checksum of the chunk's header")
}

func owner(format.Storage) ([]format.KeyValue, error) {
	return []format.KeyValue{{Key: "owner", Value: "billing"}}, nil
}
