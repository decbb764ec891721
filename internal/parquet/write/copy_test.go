package write_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

func TestCopiedGroupsKeepTheirIndexesAndFilters(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 6))
		shape := randtable.Options{Depth: 2}
		s := randtable.Schema(r, shape)
		a, b := randtable.Batch(r, s, 200, shape), randtable.Batch(r, s, 10, shape)
		o := randomOptions(r, s)
		source := writeFile(t, s, o, a)

		var merged bytes.Buffer
		w, err := write.NewWriter(&merged, s, format.WriteOptions{Codec: o.Codec, Bloom: o.Bloom, PageV2: o.PageV2, Modern: true})
		must.Succeed(t, err)
		must.Succeed(t, w.Write(b))
		if copied, err := w.CopyGroups(open(t, source, nil)); !copied || err != nil {
			t.Fatalf("seed %d: copied: %v, %v", seed, copied, err)
		}
		must.Succeed(t, errors.Join(w.Write(b), w.Close()))
		wantRows(t, merged.Bytes(), nil, s, b, a, b)

		for i, was := range footerOf(t, source).RowGroups[0].Columns {
			now := footerOf(t, merged.Bytes()).RowGroups[1].Columns[i]
			if now.ColumnIndexLength != was.ColumnIndexLength || !now.OffsetIndexOffset.Valid || now.MetaData.BloomFilterLength != was.MetaData.BloomFilterLength {
				t.Errorf("seed %d: %v became %v", seed, was, now)
			}
		}
	}
}

func copyOnce(t *testing.T, source []byte, s column.Schema, o format.WriteOptions) (bool, error) {
	w, err := write.NewWriter(io.Discard, s, o)
	must.Succeed(t, err)
	defer w.Abort()
	env := &format.Env{Input: input(t, source), Budget: memory.NewBudget(0)}
	f, err := read.Open(env, nil)
	if err != nil {
		return false, err
	}
	return w.CopyGroups(f, env)
}

func TestNothingIsCopiedThatHasToChange(t *testing.T) {
	s := schemaOf(t, "n: decimal(4, 0)")
	b := oneColumn(s, numbers[int64](1, 2, 3))
	source := writeFile(t, s, format.WriteOptions{}, b)
	for i, o := range []format.WriteOptions{
		{Codec: compress.Snappy}, {PageV2: true}, {Bloom: []string{"n"}}, {SortBy: []string{"n"}}, {PageBytes: 100}, {RowGroupBytes: 100},
		{Encodings: map[string]format.Encoding{"n": format.Delta}}, {Encryption: uniform()},
	} {
		if copied, err := copyOnce(t, source, s, o); copied || err != nil {
			t.Errorf("options %d: copied: %v, %v", i, copied, err)
		}
	}
	inBytes := schemaOf(t, "n: decimal(4, 0)")
	inBytes.Fields[0].Type.Origin = decimalIn(parquet.TypeFixedLenByteArray, 2, 4)
	for _, other := range []column.Schema{schemaOf(t, "n: decimal(4, 1)"), schemaOf(t, "n: decimal(4, 0) not null"), inBytes} {
		if copied, err := copyOnce(t, source, other, format.WriteOptions{}); copied || err != nil {
			t.Errorf("%v: copied: %v, %v", other, copied, err)
		}
	}
	// This writer is known to order decimals wrongly, and readers go by the name.
	faulty := signedBy(writeFile(t, inBytes, format.WriteOptions{}, b), "parquet-rs version 1.0")
	if copied, err := copyOnce(t, faulty, inBytes, format.WriteOptions{}); copied || err != nil {
		t.Errorf("untrusted bounds: copied: %v, %v", copied, err)
	}
}

func TestCopyingDamagedFiles(t *testing.T) {
	s := schemaOf(t, "s: string")
	source := writeFile(t, s, format.WriteOptions{PageBytes: 30, Bloom: []string{"s"}}, oneColumn(s, texts("a", "a", "a", "a", "a", "a", "a", "needle")))
	for i := range source {
		for _, flip := range []byte{1, 0x40, 0xff} {
			damaged := slices.Clone(source)
			damaged[i] ^= flip
			_, err := copyOnce(t, damaged, s, format.WriteOptions{})
			if _, ours := errors.AsType[*fault.Error](err); err != nil && !ours || i == bytes.Index(source, []byte("needle")) && !errors.Is(err, fault.ErrCorrupt) {
				t.Errorf("byte %d: %v", i, err)
			}
		}
	}
}

// TestCorpus rewrites each public file, copying its chunks where that is allowed.
func TestCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("it rewrites the whole corpus")
	}
	corpus := sharedtest.Path(t, "parquet", "corpus")
	manifest, err := os.ReadFile(filepath.Join(corpus, "manifest.tsv"))
	must.Succeed(t, err)
	copies := 0
	for line := range strings.Lines(string(manifest)) {
		name, rest, _ := strings.Cut(line, "\t")
		if !strings.HasSuffix(name, ".parquet") || !strings.HasPrefix(rest, "rows") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			source, err := os.ReadFile(filepath.Join(corpus, name))
			must.Succeed(t, err)
			table, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(source))
			must.Succeed(t, err)
			defer table.Close()
			var o format.WriteOptions
			if groups := footerOf(t, source).RowGroups; len(groups) > 0 {
				o.Codec = map[parquet.CompressionCodec]compress.Codec{
					parquet.CompressionCodecSnappy: compress.Snappy, parquet.CompressionCodecZstd: compress.Zstd, parquet.CompressionCodecGzip: compress.Gzip,
				}[groups[0].Columns[0].MetaData.Codec]
			}
			var file bytes.Buffer
			w, err := write.NewWriter(&file, table.Schema(), o)
			must.Succeed(t, err)
			copied, err := w.CopyGroups(open(t, source, nil))
			must.Succeed(t, err)
			if copied {
				copies++
			} else {
				for b, err := range table.Batches(t.Context(), columnar.Query{}) {
					must.Succeed(t, err)
					must.Succeed(t, w.Write(b))
				}
			}
			must.Succeed(t, w.Close())

			got, err := readRows(t, file.Bytes(), nil, columnar.Query{})
			must.Succeed(t, err)
			want, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{}))
			must.Succeed(t, err)
			if !bytes.Equal(want, got) {
				t.Error(rowtest.Compare(want, got))
			}
			if f, _ := open(t, file.Bytes(), nil); f.Schema().String() != table.Schema().String() && name != "incorrect_map_schema.parquet" {
				t.Errorf("the schema\n%v\nbecame\n%v", table.Schema(), f.Schema())
			}
			if was, now := storedTypes(footerOf(t, source)), storedTypes(footerOf(t, file.Bytes())); !slices.Equal(was, now) && name != "map_no_value.parquet" {
				t.Errorf("the types\n%v\nbecame\n%v", was, now)
			}
		})
	}
	if copies < 50 {
		t.Errorf("only %d files were copied", copies)
	}
}

// storedTypes lists how each leaf and each variant is stored.
func storedTypes(meta *parquet.FileMetaData) (types []string) {
	for _, e := range meta.Schema[1:] {
		if e.NumChildren.Value == 0 || e.LogicalType != nil && e.LogicalType.Variant != nil {
			types = append(types, fmt.Sprint(e.Type, e.TypeLength, e.ConvertedType, e.Precision, e.Scale, e.LogicalType))
		}
	}
	return types
}

// edited returns one of our files with a changed footer, as another writer's.
func edited(t *testing.T, file []byte, edit func(*parquet.ColumnMetaData)) []byte {
	meta := footerOf(t, file)
	meta.CreatedBy.Value = "stranger version 1.0 (build 0)"
	edit(meta.RowGroups[0].Columns[0].MetaData)
	footer, err := compact.Marshal(meta)
	must.Succeed(t, err)
	f, _ := open(t, file, nil)
	return slices.Concat(file[:f.FooterOffset()], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func TestAnotherWritersStatisticsAreCheckedBeforeACopy(t *testing.T) {
	s := schemaOf(t, "s: binary")
	source := writeFile(t, s, format.WriteOptions{PageBytes: 1}, oneColumn(s, texts("bb", "dd")))
	type meta = parquet.ColumnMetaData
	same := func(*meta) {}
	for fault, file := range map[string][]byte{
		"":                      edited(t, source, same),
		"a minimum too high":    edited(t, source, func(m *meta) { m.Statistics.MinValue = []byte("c") }),
		"bounds the wrong way":  edited(t, source, func(m *meta) { m.Statistics.MinValue, m.Statistics.MaxValue = []byte("dd"), []byte("bb") }),
		"an exact bound unmet":  edited(t, source, func(m *meta) { m.Statistics.MaxValue = []byte("e") }),
		"a wrong count":         edited(t, source, func(m *meta) { m.Statistics.NullCount.Value = 1 }),
		"a wrong page bound":    edited(t, bytes.Replace(source, []byte("\x02bb\x02dd"), []byte("\x02bb\x02de"), 1), same),
		"pages out of order":    edited(t, bytes.Replace(source, []byte("\x02dd\x15\x02"), []byte("\x02dd\x15\x04"), 1), same),
		"an unlisted encoding":  edited(t, writeFile(t, s, format.WriteOptions{Encodings: map[string]format.Encoding{"s": format.Delta}}, oneColumn(s, texts("bb"))), func(m *meta) { m.Encodings, m.EncodingStats = nil, nil }),
		"our first release too": signedBy(bytes.Replace(source, []byte("\x02bb\x02dd"), []byte("\x02bb\x02de"), 1), "colophon version 1.0.0"),
	} {
		if copied, err := copyOnce(t, file, s, format.WriteOptions{}); copied != (fault == "") || err != nil {
			t.Errorf("%q: copied: %v, %v", fault, copied, err)
		}
	}
}

func TestOnlySimpleV2PagesAreCopiedByDefault(t *testing.T) {
	s := schemaOf(t, "n: int64")
	for _, c := range []struct {
		null, paged, copied bool
	}{{false, true, true}, {true, false, true}, {true, true, false}} {
		b := batchOf(s, 9, func(v []column.Vector, row int) {
			if c.null && row == 4 {
				v[0].AppendNull()
			} else {
				column.Append(&v[0], int64(row))
			}
		})
		o := format.WriteOptions{PageV2: true}
		if c.paged {
			o.PageBytes = 24
		}
		ours := writeFile(t, s, o, b)
		for _, file := range [][]byte{ours, edited(t, ours, func(m *parquet.ColumnMetaData) { m.EncodingStats = nil })} {
			if copied, err := copyOnce(t, file, s, format.WriteOptions{}); copied != c.copied || err != nil {
				t.Errorf("%+v: copied: %v, %v", c, copied, err)
			}
		}
	}
}
