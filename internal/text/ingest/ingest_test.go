package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/text"
)

// inputOf takes text that starts with a brace for JSON Lines.
func inputOf(s string) Input {
	format := CSV
	if strings.HasPrefix(strings.TrimLeft(s, "\ufeff\r\n ["), "{") {
		format = JSON
	}
	return InputOf("in", format, strings.NewReader(s))
}

// A result is a schema on one line, rows as JSON Lines, and notices.
type result struct {
	schema, rows, notices string
	err                   error
}

// load reads text as convert does, with a schema if that is not "".
func load(t *testing.T, schema string, o Options, texts ...string) (r result) {
	t.Helper()
	var inputs []Input
	for _, s := range texts {
		inputs = append(inputs, inputOf(s))
	}
	if o.Skip == 0 {
		o.Skip = -1
	}
	o.Notice = func(message string) {
		if !strings.Contains(r.notices, message) {
			r.notices += message + "\n"
		}
	}
	for _, infer := range []func(context.Context, []Input, Options) (*Plan, error){Sample, Infer} {
		r = result{}
		var p *Plan
		if schema != "" {
			s, err := text.ParseSchema(schema)
			if err != nil {
				t.Fatal(err)
			}
			p = Given(s, o)
		} else if p, r.err = infer(t.Context(), inputs, o); errors.Is(r.err, ErrSample) {
			continue
		} else if r.err != nil {
			return r
		}
		r.schema = strings.ReplaceAll(strings.TrimSpace(p.Schema.String()), "\n", ", ")
		for i := 0; i < len(inputs) && r.err == nil; i++ {
			var rows []byte
			rows, r.err = rowtest.Render(p.Schema, p.Batches(t.Context(), inputs[i]))
			r.rows += string(rows)
		}
		if !errors.Is(r.err, ErrSample) {
			break
		}
	}
	return r
}

// check compares r with rows that are joined by spaces, and a part of its
// notices, which is "" for none.
func (r result) check(t *testing.T, schema, rows, notice string) {
	t.Helper()
	if r.err != nil {
		t.Fatal(r.err)
	}
	if r.schema != schema {
		t.Errorf("schema:\n got %s\nwant %s", r.schema, schema)
	}
	if got := strings.ReplaceAll(strings.TrimSpace(r.rows), "\n", " "); got != rows {
		t.Errorf("rows:\n got %s\nwant %s", got, rows)
	}
	if !strings.Contains(r.notices, notice) || notice == "" && r.notices != "" {
		t.Errorf("notices %q, want %q", r.notices, notice)
	}
}

func (r result) fails(t *testing.T, sentinel error, message string) {
	t.Helper()
	if !errors.Is(r.err, sentinel) || !strings.Contains(r.err.Error(), message) {
		t.Errorf("error %v, want %v with %q", r.err, sentinel, message)
	}
}

func TestSeveralInputsAreMatchedByName(t *testing.T) {
	load(t, "", Options{}, "a,b\n1,x\n", "c;a\ntrue;2.5\n", `{"b":"y","d":[1]}`).check(t,
		"a: float64, b: string, c: bool, d: list<int64>",
		`{"a":1.0,"b":"x","c":null,"d":null} {"a":2.5,"b":null,"c":true,"d":null} {"a":null,"b":"y","c":null,"d":[1]}`, "")
}

// Whatever the sample showed, the result is that of reading everything first.
func TestLateValuesWiden(t *testing.T) {
	cells := []string{"", "1", "-7", "2.5", "1e3", "007", "9007199254740993", "123456789012345678901", "0.1234567890123456789", "NaN",
		"true", "2024-02-29", "2024-02-29 10:00", "2024-02-29T10:00Z", "9999-12-31 00:00", "2024-02-29 10:00:00.000000001", "10:00", "x", `" 1"`,
		" ", `""`, "1.500", `"1,500"`, `"0,5"`, "1 500", "1.234.567", "01/02/2025", "31/01/2025", "01/31/2025"}
	values := []string{"null", "1", "2.5", "123456789012345678901", "true", `"NaN"`, `"1"`, `""`, `"2024-02-29"`, `"2024-02-29T10:00Z"`,
		"[]", "[1]", `["a"]`, "{}", `{"x":1}`, `{"x":"a"}`, `{"y":null}`}
	for _, form := range []struct {
		head, row string
		values    []string
		repeat    int
	}{{"n,v\n", "0,%s\n", cells, 1}, {"n;v\n", "1.500;%s\n", cells, 1}, {"n,v\n", "03/04/2025,%s\n", cells, 1}, {"", `{"v":%s}` + "\n", values, 12}} {
		for i, early := range form.values {
			for j, late := range form.values {
				if testmode.Omits(i + j) {
					continue
				}
				s := form.head + strings.Repeat(fmt.Sprintf(form.row, early), form.repeat)
				whole := load(t, "", Options{}, s+fmt.Sprintf(form.row, late))
				p, err := Infer(t.Context(), []Input{inputOf(s)}, Options{})
				if err != nil || whole.err != nil {
					t.Fatalf("%s then %s: %v, %v", early, late, err, whole.err)
				}
				rows, err := rowtest.Render(p.Schema, p.Batches(t.Context(), inputOf(s+fmt.Sprintf(form.row, late))))
				schema := strings.ReplaceAll(strings.TrimSpace(p.Schema.String()), "\n", ", ")
				if !errors.Is(err, ErrSample) && (err != nil || string(rows) != whole.rows || schema != whole.schema) {
					t.Errorf("%s then %s: %s %s %v, want %s %s", early, late, schema, rows, err, whole.schema, whole.rows)
				}
			}
		}
	}
}

func TestLastRowWidensALongFile(t *testing.T) {
	r := load(t, "", Options{ChunkBytes: 1000, Concurrency: 3}, "n,s\n"+strings.Repeat("1,a\n", 100_000)+"2.5,a\n")
	if r.err != nil || r.schema != "n: float64, s: string" || r.rows != strings.Repeat(`{"n":1.0,"s":"a"}`+"\n", 100_000)+`{"n":2.5,"s":"a"}`+"\n" {
		t.Errorf("schema %s, %d bytes of rows, error %v", r.schema, len(r.rows), r.err)
	}
}

func TestChunksKeepRowsAndLines(t *testing.T) {
	const n = 20_000
	csv := "n,s\r\n" + strings.Repeat("1,\"a\r\n\"\"b\"\",\r\n\"\r\n\r\n", n)
	for _, o := range []Options{{ChunkBytes: 1}, {ChunkBytes: 97, Concurrency: 4}, {}} {
		r := load(t, "n: int8, s: string", o, csv+"300,\r\n")
		r.fails(t, fault.ErrSchema, `in: line 80002, column n: "300" does not fit int8`)
		r = load(t, "n: int8, s: string", o, csv)
		if r.rows != strings.Repeat(`{"n":1,"s":"a\r\n\"b\",\r\n"}`+"\n", n) {
			t.Errorf("%+v: %d bytes of rows, error %v", o, len(r.rows), r.err)
		}
	}
}

// Quotes and line ends of every kind are cut alike, wherever a chunk ends.
func TestChunksCutWhereRecordsEnd(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	cells := [][2]string{ // as written, and as read
		{`5" nail`, `5" nail`}, {`"a,""b"""`, `a,"b"`}, {"\"x\n\"", "x\n"}, {"\"\r\n,\"", "\r\n,"}, {` "y" `, "y"},
		{`""`, ""}, {`z""`, `z""`}, {`""""`, `"`}, {"é\t", "é\t"}, {strings.Repeat("w", 90), strings.Repeat("w", 90)},
	}
	for range 100 {
		csv, want := "a,b\n", ""
		for range 60 {
			a, b := cells[r.IntN(len(cells))], cells[r.IntN(len(cells))]
			csv += a[0] + "," + b[0] + []string{"\n", "\r\n", "\r", "\r\r\n"}[r.IntN(4)]
			want += fmt.Sprintf(`{"a":%q,"b":%q} `, a[1], b[1])
		}
		o := Options{ChunkBytes: 1 + r.IntN(1<<r.IntN(12)), Concurrency: 2}
		load(t, "a: string, b: string", o, csv).check(t, "a: string, b: string", strings.TrimSpace(want), "")
	}
}

func TestFirstRowLongerThanTheHead(t *testing.T) {
	const lines = headBytes
	load(t, "", Options{NoHeader: true}, `1,"`+strings.Repeat("x\n", lines)+"\"\n").check(t,
		"column_1: int64, column_2: string", `{"column_1":1,"column_2":"`+strings.Repeat(`x\n`, lines)+`"}`, "")
	load(t, "", Options{Skip: lines}, strings.Repeat("\"\n", lines)+"a\n1\n").check(t, "a: int64", `{"a":1}`, "")
}

// What is printed reads back as the same rows, for every type.
func TestPrintedRowsReadBack(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		o := randtable.Options{Depth: 3}
		s := randtable.Schema(r, o)
		b := randtable.Batch(r, s, 1+r.IntN(40), o)
		want := rowtest.Append(nil, s, b)
		var csv strings.Builder
		if p := text.NewCSV(&csv, s, text.CSVOptions{}); p.Print(b) != nil || p.Close() != nil {
			t.Fatal("printing failed")
		}
		for _, printed := range []string{string(want), csv.String()} {
			if got := load(t, s.String(), Options{}, printed); got.err != nil {
				t.Fatalf("seed %d: %v", seed, got.err)
			} else if got.rows != string(want) {
				t.Errorf("seed %d, %.20q: %v", seed, printed, rowtest.Compare(want, []byte(got.rows)))
			}
		}
	}
}

func TestPrintedNamesReadBack(t *testing.T) {
	for _, name := range []string{"", " a ", "sep=x", "{a}", "[{", "a;b", "a, b", "1", "\ufeffa", "a\rb"} {
		s := column.Schema{Fields: []column.Field{{Name: name, Nullable: true, Type: column.Type{Kind: column.Int8}}}}
		var csv strings.Builder
		if err := text.NewCSV(&csv, s, text.CSVOptions{}).Close(); err != nil {
			t.Fatal(err)
		}
		key := string(text.AppendJSONString(nil, []byte(name)))
		load(t, s.String(), Options{}, csv.String()+"\n7\n").check(t, strings.TrimSpace(s.String()), "{"+key+":null} {"+key+":7}", "")
	}
}

// repeated is head and then row, n times, without holding it.
func repeated(head, row string, n int64) Input {
	in := inputOf(head + row)
	in.Open = func() (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader(head), io.LimitReader(&cycle{text: strings.Repeat(row, 1+4096/len(row))}, n*int64(len(row))))), nil
	}
	return in
}

type cycle struct {
	text string
	at   int
}

func (c *cycle) Read(p []byte) (int, error) {
	n := copy(p, c.text[c.at:])
	c.at = (c.at + n) % len(c.text)
	return n, nil
}

func TestMemoryDoesNotGrowWithRows(t *testing.T) {
	note := strings.Repeat("x", 400)
	for _, in := range []Input{repeated("n,s\n", "1,"+note+"\n", 100_000), repeated("", `{"n":1,"s":"`+note+`"}`+"\n", 100_000)} {
		p, err := Sample(t.Context(), []Input{in}, Options{Concurrency: 2})
		if err != nil {
			t.Fatal(err)
		}
		rows := 0
		for b, err := range p.Batches(t.Context(), in) {
			if err != nil {
				t.Fatal(err)
			}
			rows += b.Len
			if rows > 95_000 {
				var m runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&m)
				if m.HeapAlloc > 12<<20 {
					t.Fatalf("%d MiB are live after 40 MB of text", m.HeapAlloc>>20)
				}
			}
		}
		if rows != 100_000 {
			t.Errorf("%d rows", rows)
		}
	}
}

func keys(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `,"k%d":%d`, i, i)
	}
	return "{" + b.String()[1:] + "}"
}

func TestSparseRowsComeInSmallBatches(t *testing.T) {
	in := inputOf(keys(1000) + strings.Repeat("\n{}", 3000))
	p, err := Infer(t.Context(), []Input{in}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var sizes []int
	for b, err := range p.Batches(t.Context(), in) {
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, b.Len)
	}
	if want := []int{1049, 1049, 903}; !slices.Equal(sizes, want) {
		t.Errorf("batches of %v rows, want %v", sizes, want)
	}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads a row of 128 MiB")
	}
	load(t, "", Options{}, keys(MaxColumns+1)).fails(t, fault.ErrLimit, "line 1: more than 100000 columns")
	load(t, "", Options{}, strings.Repeat("a,", MaxColumns)+"a\n").fails(t, fault.ErrLimit, "line 1: more than 100000 columns")
	load(t, "", Options{}, `{"a":`+strings.Repeat("[", 1e6)).fails(t, fault.ErrLimit, "line 1: values nest more than 100 deep")
	load(t, "a: json", Options{}, `{"a":`+strings.Repeat("[", 1e6)).fails(t, fault.ErrLimit, "nest more than 100 deep")
	load(t, "a: list<struct<"+strings.NewReplacer("{", "", "}", "", `":`, `": null id `).Replace(keys(2000))+">>", Options{},
		`{"a":[`+strings.Repeat("{},", 40_000)+"{}]}").fails(t, fault.ErrLimit, "line 1, column a: a row has more than")
	_, err := Infer(t.Context(), []Input{repeated("a,b\n1,\"", strings.Repeat("x", 99)+"\n", MaxRecordBytes)}, Options{Skip: -1})
	result{err: err}.fails(t, fault.ErrLimit, "line 2: a row is longer than 128 MiB, or a quote in it is not closed")
}

func TestReadErrorsAndCancelling(t *testing.T) {
	text := "a,b\n" + strings.Repeat("1,2\n", 200_000)
	for _, size := range []int{0, 2, 5000, len(text)} {
		in := Input{Name: "in", Open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(text[:size]), iotest.ErrReader(io.ErrUnexpectedEOF))), nil
		}}
		if _, err := Infer(t.Context(), []Input{in}, Options{Concurrency: 2}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d bytes: %v", size, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Infer(ctx, []Input{inputOf(text)}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
