package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/text/ingest"
	"github.com/colophon/colophon/internal/vec"
)

func textInput(data []byte, f ingest.Format) ingest.Input {
	return ingest.InputOf("in", f, bytes.NewReader(data))
}

// textRefused reports whether there is an error, which must be one that names a cause.
func textRefused(t *testing.T, err error) bool {
	if err != nil && !errors.Is(err, columnar.ErrCorrupt) && !errors.Is(err, columnar.ErrSchema) && !errors.Is(err, columnar.ErrLimit) {
		t.Fatalf("an error of the wrong kind: %v", err)
	}
	return err != nil
}

// textRows returns the rows as JSON Lines and as CSV, having checked each batch
// as a writer would.
func textRows(t *testing.T, p *ingest.Plan, in ingest.Input) (rows, csv []byte, err error) {
	var out bytes.Buffer
	printer := text.NewCSV(&out, p.Schema, text.CSVOptions{})
	for b, err := range p.Batches(t.Context(), in) {
		if err != nil {
			return nil, nil, err
		}
		if err := errors.Join(vec.NewChecker(p.Schema).Check(b, 0), printer.Print(b)); err != nil {
			t.Fatal(err)
		}
		rows = rowtest.Append(rows, p.Schema, b)
	}
	return rows, out.Bytes(), printer.Close()
}

// textLateError matches what inference leaves for reading to find.
var textLateError = regexp.MustCompile("key twice|does not fit json")

// textReads checks that an inferred schema holds all the text, that a sample
// agrees with it or says so, and that the rows read back from their own print.
func textReads(t *testing.T, in ingest.Input, o ingest.Options) (accepted bool) {
	p, err := ingest.Infer(t.Context(), []ingest.Input{in}, o)
	if textRefused(t, err) {
		return false
	}
	rows, csv, err := textRows(t, p, in)
	if err != nil && textLateError.MatchString(err.Error()) || errors.Is(err, columnar.ErrLimit) {
		return false
	} else if err != nil {
		t.Fatalf("%v does not hold the text: %v", p.Schema, err)
	}
	o.ChunkBytes = 3
	var again []byte
	sampled, err := ingest.Sample(t.Context(), []ingest.Input{in}, o)
	if err == nil {
		again, _, err = textRows(t, sampled, in)
	}
	if !errors.Is(err, ingest.ErrSample) && !bytes.Equal(again, rows) {
		t.Fatalf("from a sample: %s, %v; from all: %s", again, err, rows)
	}
	given := ingest.Given(p.Schema, ingest.Options{Skip: -1})
	for _, printed := range []ingest.Input{textInput(rows, ingest.JSON), textInput(csv, ingest.CSV)} {
		if printed.Format == ingest.CSV && bytes.Contains(csv, []byte{0}) {
			continue // a zero byte in the header means that the file is not text
		}
		if again, _, err := textRows(t, given, printed); err != nil || !bytes.Equal(again, rows) {
			t.Fatalf("%s read back as %s, %v", rows, again, err)
		}
	}
	return true
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("id,name,day\n1,\"a,\r\n\"\"b\",2025-03-04\n2.5,,2025-03-04 10:00\n"), uint8(0))
	f.Add([]byte("\ufeffTitle;;\r\n\r\na;a;\r\n1,5;03/04/2025;NA\r\n1.234;TRUE;\"\"\r\n"), uint8(0b10111))
	f.Add([]byte("a\tb\n12345678901234567891\t10:00\n1e5\t 007 \n"), uint8(0b1101000))
	f.Add([]byte("sep=;\na; b; c\n1.500; 01/02/2025 2:05 PM; 5\"\r0,5; 31/01/2025; \"x\" \r\r\n"), uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		o := ingest.Options{Skip: int(flags>>7) - 1, NoHeader: flags&32 != 0, KeepBlankRows: flags&64 != 0}
		o.DateOrder, o.DecimalMark = []string{"", "dmy", "mdy", ""}[flags&3], []string{"", ",", ".", ""}[flags>>2&3]
		if flags&16 != 0 {
			o.Nulls = []string{"NA"}
		}
		textReads(t, textInput(data, ingest.CSV), o)
	})
}

// FuzzJSONLines also checks that encoding/json agrees on what is JSON.
func FuzzJSONLines(f *testing.F) {
	f.Add([]byte(`{"a":1,"b":{"c":[1.5,null,"NaN"],"d":"\u00e9\ud83d\ude00"}}` + "\n" + `{"a":-2e3,"e":[{},{"f":true}]}`))
	f.Add([]byte(`{"t":"2025-03-04T10:00:00Z","m":[1,"x",[]]}` + "\r\n\r\n" + `{"t":null,"n":12345678901234567891}`))
	f.Add([]byte("[\n{\"a\": \"}\\\"\"},\n{\n\"a\": null}]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		accepted := textReads(t, textInput(data, ingest.JSON), ingest.Options{})
		if !accepted || bytes.ContainsAny(data, "NI\ufeff") { // NaN, Infinity and the mark are extensions
			return
		}
		for d := json.NewDecoder(bytes.NewReader(data)); ; {
			if err := d.Decode(new(json.RawMessage)); err == io.EOF {
				return
			} else if err != nil {
				t.Fatalf("accepted what is not JSON: %v", err)
			}
		}
	})
}

// FuzzSchemaText checks that a schema reads back from its own print, and then
// reads any text with it.
func FuzzSchemaText(f *testing.F) {
	f.Add("id: int64 not null id 1\n\"a b\": list<decimal(40, 2)> # note\nm: map<date not null, struct<t: timestamp(ns, utc)>>",
		[]byte(`{"id":1,"a b":["1.5"],"m":{"2025-03-04":{"t":"2025-03-04T10:00Z"}}}`))
	f.Add("f: float16, u: uuid, b: fixed(2), t: time(ms), w: wide_timestamp, j: json, n: null, l: list<uint64>",
		[]byte("f,u,b,t,w,j,l\n0.5,123e4567-e89b-12d3-a456-426614174000,AAE=,10:00,2025-03-04,{},[1]\n"))
	f.Fuzz(func(t *testing.T, source string, data []byte) {
		s, err := columnar.ParseSchema(source)
		if textRefused(t, err) {
			return
		}
		again, err := columnar.ParseSchema(s.String())
		row := func(s column.Schema) column.Type { return column.Type{Kind: column.Struct, Fields: s.Fields} }
		if err != nil || again.String() != s.String() || !row(again).Equal(row(s)) {
			t.Fatalf("%v read back as %v, %v", s, again, err)
		}
		rows, _, err := textRows(t, ingest.Given(s, ingest.Options{Skip: -1}), textInput(data, ingest.Auto))
		if !textRefused(t, err) && !utf8.Valid(rows) {
			t.Fatalf("printed %q", rows)
		}
	})
}
