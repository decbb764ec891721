// Package tags has one set of tagged structs written by Colophon and by the library that the
// tags are for, and read by the other.
package tags

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/compact"
	format "github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
)

// A peer is another library's way of writing and reading rows.
type peer[T any] struct {
	write func(t *testing.T, rows []T) []byte
	read  func(t *testing.T, file []byte) []T
}

// agree checks that both libraries store rows alike, and that each reads from the other's
// file what it reads from its own.
func (p peer[T]) agree(t *testing.T, rows ...T) {
	ours, theirs := write(t, rows), p.write(t, rows)
	if a, b := layout(t, ours), layout(t, theirs); a != b {
		t.Errorf("we store\n%sand they\n%s", a, b)
	}
	if a, b := describe(t, ours), describe(t, theirs); a != b {
		t.Errorf("we wrote\n%sand they\n%s", a, b)
	}
	if got := read[T](t, theirs); !reflect.DeepEqual(got, rows) {
		t.Errorf("we read\n%+v, not\n%+v", got, rows)
	}
	if got, want := p.read(t, ours), p.read(t, theirs); len(got) != len(rows) || !reflect.DeepEqual(got, want) {
		t.Errorf("they read\n%+v, not\n%+v", got, want)
	}
}

func write[T any](t *testing.T, rows []T) []byte {
	var out bytes.Buffer
	w := must.Get(columnar.NewWriter(&out, must.Get(columnar.SchemaOf[T]()), nil))
	must.Succeed(t, columnar.Write(w, rows...), w.Close())
	return out.Bytes()
}

func open(t *testing.T, file []byte) *columnar.Table {
	table, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(file))
	must.Succeed(t, err)
	return table
}

func read[T any](t *testing.T, file []byte) (rows []T) {
	for row, err := range columnar.Rows[T](t.Context(), open(t, file), columnar.Query{}) {
		must.Succeed(t, err)
		rows = append(rows, row)
	}
	return rows
}

// zeroID is what xitongsys gives to every leaf that has no field id.
var zeroID = regexp.MustCompile(` id 0\b`)

// describe prints a file's logical schema and its rows.
func describe(t *testing.T, file []byte) string {
	table := open(t, file)
	rows, err := rowtest.Render(table.Schema(), table.Batches(t.Context(), columnar.Query{}))
	must.Succeed(t, err)
	return zeroID.ReplaceAllString(table.Schema().String(), "") + string(rows)
}

// layout prints what a file's schema says besides its logical types.
func layout(t *testing.T, file []byte) string {
	end := len(file) - 8
	var footer format.FileMetaData
	must.Succeed(t, compact.Unmarshal(file[end-int(binary.LittleEndian.Uint32(file[end:])):end], &footer))
	var lines strings.Builder
	for _, e := range footer.Schema[1:] {
		fmt.Fprint(&lines, e.RepetitionType.Value, " ", e.Name)
		if e.Type.Valid {
			fmt.Fprint(&lines, " ", e.Type.Value)
		}
		if e.Type.Value == format.TypeFixedLenByteArray {
			fmt.Fprint(&lines, " ", e.TypeLength.Value)
		}
		switch l := e.LogicalType; {
		case l == nil:
		case l.Geometry != nil:
			fmt.Fprint(&lines, " ", l.Geometry.CRS.Value)
		case l.Geography != nil:
			fmt.Fprint(&lines, " ", l.Geography.CRS.Value, l.Geography.Algorithm.Value)
		case l.Variant != nil:
			fmt.Fprint(&lines, " VARIANT")
		}
		lines.WriteByte('\n')
	}
	return lines.String()
}
