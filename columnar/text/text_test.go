package text_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/columnar/text"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func input(name, s string) text.Input {
	return text.Input{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(s)), nil }}
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(s))
	w.Close()
	return b.String()
}

// read returns the rows as JSON Lines, followed by any error.
func read(t *testing.T, o *text.Options, in ...text.Input) string {
	var out strings.Builder
	r, err := text.NewReader(t.Context(), o, in...)
	if err == nil {
		err = text.Write(&out, r.Schema(), r.Batches(t.Context()), nil)
	}
	if err != nil {
		out.WriteString(err.Error())
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestReader(t *testing.T) {
	given := tabletest.Schema(t, "a: int8")
	for _, c := range []struct {
		name, text string
		o          text.Options
		want       string
	}{
		{"", "a;b\r\n1;x\r\n", text.Options{}, `{"a":1,"b":"x"}`},
		{"", "\ufeff[{\"a\":1}]", text.Options{}, `{"a":1}`},
		{"t.csv", "{a}\n1\n", text.Options{}, `{"{a}":1}`},
		{"", "{a}\n1\n", text.Options{Format: text.CSV}, `{"{a}":1}`},
		{"t.TSV.gz", gzipped("a,b\tc\nx,y\t3\n"), text.Options{}, `{"a,b":"x,y","c":3}`},
		{"t.gz", gzipped(`{"a":1}`), text.Options{}, `{"a":1}`},
		{"t.gz", "a,b,c,d,e,f\n1\n", text.Options{}, "t.gz: the name ends in .gz"},
		{"", "x\ny\na\n1\n", text.Options{Skip: 2}, `{"a":1}`},
		{"", "Sales\n\na,b\n1,2\n", text.Options{}, `{"a":1,"b":2}`},
		{"", "1:NA\n", text.Options{Delimiter: ":", NoHeader: true, Nulls: []string{"NA"}, Skip: -1}, `{"column_1":1,"column_2":null}`},
		{"", "d;n\n03/04/2025;1.234,5\n", text.Options{DateOrder: "dmy", DecimalMark: ","}, `{"d":"2025-04-03","n":1234.5}`},
		{"", "a,b\n1,2\n,\n", text.Options{KeepBlankRows: true}, `{"a":1,"b":2} {"a":null,"b":null}`},
		{"t", "a\n300\n", text.Options{Schema: given}, "t: line 2, column a"},
		{"", "a\n1\n", text.Options{Delimiter: "ab"}, "a delimiter is one character"},
		{"", "a\n1\n", text.Options{DateOrder: "ymd"}, "the date order is dmy or mdy"},
		{"", "a\n1\n", text.Options{DecimalMark: "'"}, "the decimal mark is"},
		{"", "a\n1\n", text.Options{Format: text.Table}, "text of the format table cannot be read"},
	} {
		if got := read(t, &c.o, input(c.name, c.text)); !strings.HasPrefix(got, c.want) || c.want[0] == '{' && got != c.want {
			t.Errorf("%q with %+v:\n got %s\nwant %s", c.text, c.o, got, c.want)
		}
	}
	if got := read(t, nil, input("", "a\n1\n"), input("", `{"b":true}`)); got != `{"a":1,"b":null} {"a":null,"b":true}` {
		t.Error(got)
	}
	if _, err := text.NewReader(t.Context(), nil, text.File("none.csv")); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestAGivenSchemaReadsAStreamOnce(t *testing.T) {
	stream := strings.NewReader(`{"a":1}`)
	in := text.Input{Open: func() (io.ReadCloser, error) { return io.NopCloser(stream), nil }}
	if got := read(t, &text.Options{Schema: tabletest.Schema(t, "a: int8")}, in); got != `{"a":1}` {
		t.Error(got)
	}
}

func TestConvertStartsAgainForALateValue(t *testing.T) {
	const rows = 400_000
	var notices []string
	o := &text.Options{Notice: func(message string) { notices = append(notices, message) }}
	path := filepath.Join(t.TempDir(), "t")
	csv := "a,b\n,\n" + strings.Repeat("1,123456789012345678\n", rows) + "0.5,2\n"
	must.Succeed(t, text.Convert(t.Context(), path, &columnar.WriterOptions{Format: columnar.CarbonData}, o, input("in", csv)))
	table := tabletest.Open(t, path, nil)
	sums := must.Get(table.Aggregate(t.Context(), columnar.Query{}, nil, "sum(a)"))
	if sum := column.Values[float64](sums.Columns[0])[0]; sum != rows+0.5 || len(notices) != 1 {
		t.Errorf("the sum is %v, and the notices %q", sum, notices)
	}

	err := text.Convert(t.Context(), path+"2", nil, nil, input("in", "a\n\"open\n"))
	if _, missing := os.Stat(path + "2"); !errors.Is(err, columnar.ErrCorrupt) || missing == nil {
		t.Errorf("bad text gave %v, and left a file: %v", err, missing == nil)
	}
}

func TestWriteRefusesBatchesOfAnotherSchema(t *testing.T) {
	table := tabletest.Open(t, "../../testdata/trips.parquet", nil)
	for _, s := range []column.Schema{table.Schema(), must.Get(table.Select([]string{"id"}))} {
		var out strings.Builder
		err := text.Write(&out, s, table.Batches(t.Context(), columnar.Query{Columns: []string{"city"}}), &text.WriteOptions{Format: text.CSV})
		if !errors.Is(err, columnar.ErrSchema) || out.Len() > 0 {
			t.Errorf("%v, after %q", err, &out)
		}
	}
}

func TestAStreamWithNoSchemaIsRefused(t *testing.T) {
	stream := strings.NewReader("a\n1\n")
	in := text.Input{Open: func() (io.ReadCloser, error) { return io.NopCloser(stream), nil }}
	if err := text.Convert(t.Context(), filepath.Join(t.TempDir(), "t"), nil, nil, in); !errors.Is(err, errors.ErrUnsupported) {
		t.Error(err)
	}
}

func TestConvertDoesNotReplaceText(t *testing.T) {
	if err := text.Convert(t.Context(), filepath.Join(t.TempDir(), "t.csv"), nil, nil, input("", "a\n1\n")); !errors.Is(err, errors.ErrUnsupported) {
		t.Error(err)
	}
}
