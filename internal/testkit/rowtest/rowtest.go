// Package rowtest compares batches with expected rows in JSON Lines. Two rows are
// equal when their parsed values are: integers and strings exactly, floats as
// numbers, and the keys of objects in order.
package rowtest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/text"
	"github.com/colophon/colophon/internal/vec"
)

// Append appends the rows of b, whose schema is s, as JSON Lines.
func Append(dst []byte, s column.Schema, b *column.Batch) []byte {
	rows := bytes.NewBuffer(dst)
	p := text.NewJSONLines(rows, s, 1)
	if err := errors.Join(p.Print(b), p.Close()); err != nil {
		panic(err) // a buffer takes everything
	}
	return rows.Bytes()
}

// JSON returns slot i of v as a JSON value.
func JSON(v *column.Vector, i int) string {
	s := column.Schema{Fields: []column.Field{{Type: *v.Type}}}
	b := column.NewBatch(s)
	vec.AppendRange(&b.Columns[0], v, i, i+1, vec.Own)
	b.Len = 1
	line := string(Append(nil, s, b))
	return strings.TrimSuffix(strings.TrimPrefix(line, `{"":`), "}\n")
}

// Render returns the rows of a scan as JSON Lines, up to its first error.
func Render(s column.Schema, batches iter.Seq2[*column.Batch, error]) (rows []byte, err error) {
	for b, err := range batches {
		if err != nil {
			return rows, err
		}
		rows = Append(rows, s, b)
	}
	return rows, nil
}

// Load returns the rows in a file, which is gzipped if its name ends in ".gz".
func Load(t testing.TB, path string) []byte {
	t.Helper()
	rows, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".gz") {
		var z *gzip.Reader
		z, err = gzip.NewReader(bytes.NewReader(rows))
		if err == nil {
			rows, err = io.ReadAll(z)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// Check fails the test unless got has the rows of the file at path.
func Check(t testing.TB, path string, got []byte) {
	t.Helper()
	if err := Compare(Load(t, path), got); err != nil {
		t.Errorf("against %s: %v", path, err)
	}
}

// Compare describes the first difference between two sets of JSON Lines, or
// returns nil. Rows count from 1.
func Compare(want, got []byte) error {
	for row := 1; len(want) > 0 || len(got) > 0; row++ {
		switch {
		case len(want) == 0:
			return fmt.Errorf("want only %d rows, got more", row-1)
		case len(got) == 0:
			return fmt.Errorf("want more rows, got only %d", row-1)
		}
		var w, g []byte
		w, want, _ = bytes.Cut(want, []byte("\n"))
		g, got, _ = bytes.Cut(got, []byte("\n"))
		if !bytes.Equal(w, g) {
			if err := compareRow(w, g); err != nil {
				return fmt.Errorf("row %d: %w", row, err)
			}
		}
	}
	return nil
}

func compareRow(want, got []byte) error {
	if !json.Valid(want) || !json.Valid(got) {
		return fmt.Errorf("not JSON:\nwant %.300s\n got %.300s", want, got)
	}
	w, g := json.NewDecoder(bytes.NewReader(want)), json.NewDecoder(bytes.NewReader(got))
	w.UseNumber()
	g.UseNumber()
	for {
		const before = 60 // bytes shown in front of the difference
		wantAt, gotAt := max(w.InputOffset()-before, 0), max(g.InputOffset()-before, 0)
		a, end := w.Token()
		b, _ := g.Token()
		if end != nil {
			return nil
		}
		if a != b && !sameNumber(a, b) {
			return fmt.Errorf("want %.100q, got %.100q, near\nwant %.200s\n got %.200s",
				fmt.Sprint(a), fmt.Sprint(b), want[wantAt:], got[gotAt:])
		}
	}
}

// sameNumber compares two spellings as floats, unless both are integers.
func sameNumber(a, b json.Token) bool {
	x, _ := a.(json.Number)
	y, _ := b.(json.Number)
	f, errX := x.Float64()
	g, errY := y.Float64()
	return errX == nil && errY == nil && f == g && (f == 0 || strings.ContainsAny(string(x+y), ".eE"))
}
