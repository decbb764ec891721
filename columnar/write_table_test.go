package columnar_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/vec/arrow"
)

func rewritten(t *testing.T, table *columnar.Table, o *columnar.WriterOptions) (*columnar.Table, error) {
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, table.Schema(), o)
	must.Succeed(t, err)
	w.WriteTable(t.Context(), table)
	if err := w.Close(); err != nil {
		return nil, err
	}
	return columnar.OpenSources(t.Context(), nil, bytes.NewReader(file.Bytes()))
}

func TestWriteTableCarriesMeaningAndNoOtherPairs(t *testing.T) {
	got, err := rewritten(t, tabletest.Open(t, "../cmd/colophon/testdata/pandas-types-*.parquet", nil), nil)
	must.Succeed(t, err)
	s, err := arrow.Decode(got.Metadata()[arrow.Key])
	if err != nil || s.Fields[1].Type.Kind != arrow.Duration {
		t.Errorf("%+v, %v", s, err)
	}
	got, err = rewritten(t, tabletest.Open(t, "../cmd/colophon/testdata/pyarrow-owner.parquet", nil), nil)
	must.Succeed(t, err)
	s, err = arrow.Decode(got.Metadata()[arrow.Key])
	if err != nil || len(s.Metadata) > 0 || len(got.Metadata()) != 1 {
		t.Errorf("%v embeds %+v, %v", got.Metadata(), s, err)
	}
}

func TestGivenMetadataIsMadeTrueOfBatches(t *testing.T) {
	for name, sortBy := range map[string][]string{"range": {"sales"}, "ordered": nil} {
		table := tabletest.Open(t, "../cmd/colophon/testdata/pandas-"+name+".parquet", nil)
		var file bytes.Buffer
		w, err := columnar.NewWriter(&file, table.Schema(), &columnar.WriterOptions{Metadata: table.Metadata(), SortBy: sortBy})
		must.Succeed(t, err)
		w.WriteBatch(tabletest.Load(t, table))
		err = w.Close()
		if errors.Is(err, columnar.ErrSchema) != (name == "range") || bytes.Contains(file.Bytes(), []byte("categorical")) {
			t.Errorf("%s: %v, in %q", name, err, file.Bytes())
		}
	}
}

func TestWriteTableDecryptsOnlyOnRequest(t *testing.T) {
	keys := &columnar.Keys{Footer: make([]byte, 16)}
	stored := store("", &columnar.WriterOptions{Encryption: &columnar.Encryption{Keys: keys}}, parcels(3)...)
	table, err := columnar.OpenSources(t.Context(), &columnar.Options{Keys: keys}, bytes.NewReader(stored.data))
	must.Succeed(t, errors.Join(stored.err, err))
	for _, f := range []columnar.Format{columnar.Parquet, columnar.CarbonData} {
		if _, err := rewritten(t, table, &columnar.WriterOptions{Format: f, Lossy: true}); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("format %d: %v", f, err)
		}
		if got, err := rewritten(t, table, &columnar.WriterOptions{Format: f, Lossy: true, Decrypt: true}); err != nil || got.NumRows() != 3 {
			t.Errorf("format %d, with Decrypt: %v", f, err)
		}
	}
}

func TestAGivenArrowSchemaGoesByName(t *testing.T) {
	table := tabletest.Open(t, "../cmd/colophon/testdata/pandas-types-2.parquet", nil)
	for text, want := range map[string]arrow.Kind{"n: int64, t: int64, d: int64": arrow.Duration, "d: int64": arrow.Duration, "d: string": arrow.Utf8} {
		var file bytes.Buffer
		schema := tabletest.Schema(t, text)
		w, err := columnar.NewWriter(&file, schema, &columnar.WriterOptions{Metadata: table.Metadata()})
		must.Succeed(t, err)
		must.Succeed(t, w.Close())
		got, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(file.Bytes()))
		must.Succeed(t, err)
		if s, err := arrow.Decode(got.Metadata()[arrow.Key]); err != nil || s.Fields[schema.Index("d")].Type.Kind != want {
			t.Errorf("%s: %+v, %v", text, s, err)
		}
	}
}

func TestOriginShowsOnlyUnusualStorage(t *testing.T) {
	usual := tabletest.Open(t, "../testdata/trips.parquet", nil).Schema()
	if !reflect.DeepEqual(usual, tabletest.Schema(t, usual.String())) {
		t.Errorf("a file's schema differs from its text: %#v", usual)
	}
	unusual := tabletest.Open(t, sharedtest.Path(t, "parquet", "corpus", "fixed_length_decimal.parquet"), nil).Schema()
	parsed := tabletest.Schema(t, unusual.String())
	if unusual.Fields[0].Type.Origin == nil || !unusual.Equal(parsed) || unusual.Equal(usual) {
		t.Errorf("a decimal that is stored as bytes is %#v", unusual)
	}
	if got, want := must.Get(json.Marshal(unusual)), must.Get(json.Marshal(parsed)); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadTextIsRefusedFromATableAsFromABatch(t *testing.T) {
	for _, o := range []columnar.WriterOptions{{}, {Encodings: map[string]columnar.Encoding{"Note": columnar.Plain}}, {Format: columnar.CarbonData}} {
		path := filepath.Join(t.TempDir(), "latin")
		rows := []visit{{1, "fine", "a"}, {2, "Ren\xe9", "a"}}
		o.Lossy = true
		writeVisits(t, path, rows, &o)
		table := tabletest.Open(t, path, nil)
		_, err := rewritten(t, table, nil)
		wantMismatch(t, err, "Note", 1, "UTF-8")
		kept, err := rewritten(t, table, &columnar.WriterOptions{Lossy: true})
		must.Succeed(t, err)
		wantRows(t, kept, rows...)
	}
}

func TestAValueThatParquetCannotStoreIsRefusedAlone(t *testing.T) {
	s := tabletest.Schema(t, "at: wide_timestamp")
	w := must.Get(columnar.NewWriter(io.Discard, s, nil))
	type row struct{ At time.Time }
	wantMismatch(t, columnar.Write(w, row{time.Now()}, row{time.Unix(1<<55, 0)}), "at", 1, "range")
	must.Succeed(t, columnar.Write(w, row{time.Now()}), w.Close())
	if w.NumRows() != 1 {
		t.Errorf("%d rows", w.NumRows())
	}
}
