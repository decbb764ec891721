package write_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

var footerKey, columnKey = []byte("a footer key of 24 bytes"), []byte("this column key has all 32 bytes")

func uniform() *format.Encryption { return &format.Encryption{Keys: &format.Keys{Footer: footerKey}} }

func byColumn(name string) *format.Encryption {
	return &format.Encryption{Keys: &format.Keys{Footer: footerKey[:16], Columns: map[string][]byte{name: columnKey}}}
}

// secrets returns a table whose second column is not to be seen.
func secrets(t *testing.T, rows int) (column.Schema, *column.Batch) {
	s := schemaOf(t, "id: int32\nsecret: string")
	return s, batchOf(s, rows, func(c []column.Vector, row int) {
		column.Append(&c[0], int32(row))
		c[1].AppendString(fmt.Sprintf("hush%04d", row/4*2))
	})
}

func TestEveryModeReadsBack(t *testing.T) {
	for mode := range uint64(64) {
		if testmode.Omits(mode) {
			continue
		}
		r := rand.New(rand.NewPCG(mode, 8))
		shape := randtable.Options{Depth: 2}
		s := randtable.Schema(r, shape)
		b, o := randtable.Batch(r, s, 200, shape), randomOptions(r, s)
		e := uniform()
		if mode&1 != 0 {
			e = byColumn("c0")
		}
		e.CTR, e.PlaintextFooter = mode&2 != 0, mode&4 != 0
		if mode&8 != 0 {
			e.Keys.AADPrefix, e.WithholdAADPrefix = []byte("table/part-1"), mode&16 != 0
		}
		o.Encryption = e
		file := writeFile(t, s, o, b)
		wantRows(t, file, e.Keys, s, b)
		if bytes.Contains(file, []byte("table/part-1")) != (mode&24 == 8) {
			t.Errorf("mode %d: the AAD prefix is stored, or not, against the options", mode)
		}
		if _, err := readRows(t, file, nil, columnar.Query{}); err == nil {
			t.Errorf("mode %d: the file is read with no key", mode)
		}
	}
}

func TestNothingLeaksThroughAPlaintextFooter(t *testing.T) {
	s, b := secrets(t, 100)
	for _, e := range []*format.Encryption{uniform(), byColumn("secret")} {
		e.PlaintextFooter = true
		file := writeFile(t, s, format.WriteOptions{Encryption: e, Bloom: []string{"secret"}, SortBy: []string{"secret"}, PageV2: true}, b)
		g := footerOf(t, file).RowGroups[0]
		m := g.Columns[1].MetaData
		if bytes.Contains(file, []byte("hush")) || m.Statistics != nil || m.SizeStatistics != nil || m.EncodingStats != nil || m.BloomFilterLength.Valid || g.SortingColumns != nil {
			t.Errorf("the footer shows %v", g)
		}
		if _, err := readRows(t, file, nil, columnar.Query{Columns: []string{"id"}}); (err == nil) != (e.Keys.Columns != nil) {
			t.Errorf("reading id with no key: %v", err)
		}
	}
}

func TestTheFooterKeyDoesNotShowAColumnWithItsOwn(t *testing.T) {
	s, b := secrets(t, 10)
	e := byColumn("secret")
	f, _ := open(t, writeFile(t, s, format.WriteOptions{Encryption: e}, b), &format.Keys{Footer: e.Keys.Footer})
	meta, err := f.Footer()
	must.Succeed(t, err)
	if m := meta.RowGroups[0].Columns[1].MetaData; m != nil {
		t.Error(m)
	}
}

func TestFiltersPruneEncryptedColumns(t *testing.T) {
	s, b := secrets(t, 1000)
	e := byColumn("secret")
	file := writeFile(t, s, format.WriteOptions{Encryption: e, Bloom: []string{"secret"}, PageBytes: 400, Encodings: map[string]format.Encoding{"secret": format.Plain}}, b)
	for value, most := range map[string]int64{"hush0200": 70, "hush0201": 0} {
		var stats columnar.Stats
		_, err := readRows(t, file, e.Keys, columnar.Query{Where: columnar.Where("secret = ?", value), Stats: &stats})
		must.Succeed(t, err)
		if stats.RowsScanned > most || stats.RowsReturned != min(most, 4) {
			t.Errorf("%s: %+v", value, stats)
		}
	}
}

func TestKeysFromLookup(t *testing.T) {
	s, b := secrets(t, 10)
	keys := &format.Keys{Lookup: func(metadata []byte) ([]byte, error) {
		return map[string][]byte{"kf": footerKey, "kc": columnKey}[string(metadata)], nil
	}}
	e := &format.Encryption{Keys: keys, FooterKeyMetadata: []byte("kf"), ColumnKeyMetadata: map[string][]byte{"secret": []byte("kc")}}
	file := writeFile(t, s, format.WriteOptions{Encryption: e}, b)
	wantRows(t, file, keys, s, b)
	wantRows(t, file, &format.Keys{Footer: footerKey, Columns: map[string][]byte{"secret": columnKey}}, s, b)
}

func TestKeysThatAreRefused(t *testing.T) {
	s, _ := secrets(t, 0)
	for want, e := range map[string]*format.Encryption{
		`no column "secert"`: byColumn("secert"),
		"needless quotes":    byColumn(`"secret"`),
		"must have 16":       {Keys: &format.Keys{Footer: footerKey[:20]}},
		"no key was given":   {Keys: &format.Keys{Footer: footerKey}, ColumnKeyMetadata: map[string][]byte{"secret": {1}}},
		"no AAD prefix":      {Keys: &format.Keys{Footer: footerKey}, WithholdAADPrefix: true},
		"no room":            {Keys: &format.Keys{Lookup: func([]byte) ([]byte, error) { return nil, errFull }}},
	} {
		if _, err := write.NewWriter(io.Discard, s, format.WriteOptions{Encryption: e}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoncesNeverRepeat(t *testing.T) {
	s, b := secrets(t, 300)
	seen := map[string]bool{}
	for range 2 {
		file := writeFile(t, s, format.WriteOptions{Encryption: uniform(), PageBytes: 20, Bloom: []string{"id"}}, b)
		f, _ := open(t, file, uniform().Keys)
		// With one key for everything, the file is a row of modules.
		for rest := file[4:f.FooterOffset()]; len(rest) > 0; rest = rest[crypt.StoredSize(rest):] {
			if nonce := string(rest[4:16]); seen[nonce] {
				t.Fatalf("the nonce %x is used twice", nonce)
			}
			seen[string(rest[4:16])] = true
		}
	}
	if len(seen) < 400 {
		t.Errorf("only %d modules", len(seen))
	}
}

func TestChangingAnyByteNeverGivesOtherRows(t *testing.T) {
	s, b := secrets(t, 12)
	for _, plaintext := range []bool{false, true} {
		for _, e := range []*format.Encryption{uniform(), {Keys: &format.Keys{Footer: footerKey, Columns: map[string][]byte{"id": columnKey[:16], "secret": columnKey}}}} {
			e.PlaintextFooter = plaintext
			file := writeFile(t, s, format.WriteOptions{Encryption: e, Codec: compress.Snappy, PageBytes: 80, Bloom: []string{"secret"}}, b)
			for _, q := range []columnar.Query{{}, {Where: columnar.Where("secret = 'hush0002'")}} {
				want, err := readRows(t, file, e.Keys, q)
				must.Succeed(t, err)
				for i := range file {
					if testmode.Omits(i) {
						continue
					}
					flip := byte(1) << (i % 8)
					file[i] ^= flip
					if got, err := readRows(t, file, e.Keys, q); !bytes.HasPrefix(want, got) || err == nil && len(got) < len(want) {
						t.Errorf("with byte %d of %d changed: %v, %s", i, len(file), err, got)
					}
					file[i] ^= flip
				}
			}
		}
	}
}

func TestMovedPagesAreRefused(t *testing.T) {
	s := schemaOf(t, "n: int64 not null")
	b := oneColumn(s, numbers[int64](1, 2, 3, 4))
	o := format.WriteOptions{Encryption: uniform(), PageBytes: 8, RowGroupBytes: 16, Encodings: map[string]format.Encoding{"n": format.Plain}}
	bodies := func(file []byte) (bodies [][]byte) {
		for rest := file[4:]; len(bodies) < 4; {
			rest = rest[crypt.StoredSize(rest):]
			bodies, rest = append(bodies, rest[:crypt.StoredSize(rest)]), rest[crypt.StoredSize(rest):]
		}
		return bodies
	}
	file := writeFile(t, s, o, b)
	for what, body := range map[string][]byte{"page": bodies(file)[1], "row group": bodies(file)[2], "file": bodies(writeFile(t, s, o, b))[0]} {
		changed := slices.Clone(file)
		copy(bodies(changed)[0], body)
		table, err := columnar.OpenSources(t.Context(), &columnar.Options{Keys: (*columnar.Keys)(o.Encryption.Keys), SkipChecksums: true}, bytes.NewReader(changed))
		must.Succeed(t, err)
		for _, err := range table.Batches(t.Context(), columnar.Query{}) {
			if e, ok := errors.AsType[*fault.Error](err); !ok || e.Column != "n" || !strings.Contains(e.Error(), "moved") {
				t.Errorf("a page of another %s: %v", what, err)
			}
			break
		}
	}
}

func TestTooManyPagesToEncrypt(t *testing.T) {
	s := schemaOf(t, "b: bool not null")
	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{Encryption: uniform(), PageBytes: 1})
	must.Succeed(t, err)
	must.Succeed(t, w.Write(oneColumn(s, numbers(make([]bool, crypt.MaxOrdinal+2)...))))
	if err := w.Close(); !errors.Is(err, fault.ErrLimit) {
		t.Error(err)
	}
}
