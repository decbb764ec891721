package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/ours"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/theirparquet"
	"github.com/colophon/colophon/bench/internal/apacherpc/testdata/gen/theirs"
	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// A workload is one message.
type workload struct {
	name   string
	value  compact.Struct
	theirs func() thrift.TStruct

	// These are written by hand for the binary protocol, or nil.
	read  func([]byte) compact.Struct
	write func([]byte) int
}

var random = rand.New(rand.NewPCG(1, 1))

func workloads() []workload {
	values := numbers(10000)
	all := []workload{
		spansWorkload("one span", spans(1)),
		spansWorkload("spans", spans(200)),
		{name: "sparse rows", value: rows(200, 30), theirs: func() thrift.TStruct { return new(theirs.Rows) }},
		{name: "maps", value: tables(100), theirs: func() thrift.TStruct { return new(theirs.Tables) }},
		{"numbers", values, func() thrift.TStruct { return new(theirs.Numbers) },
			readNumbers, func(b []byte) int { return writeNumbers(b, values) }},
	}
	shared := sharedtest.Find()
	if shared == "" {
		return all
	}
	for _, name := range []string{"footer-typical", "footer-duckdb"} {
		packed := measure.Must(os.ReadFile(filepath.Join(shared, "thrift", "workloads", name+".bin.gz")))
		footer := new(parquet.FileMetaData)
		measure.Check(compact.Unmarshal(measure.Must(io.ReadAll(measure.Must(gzip.NewReader(bytes.NewReader(packed))))), footer))
		all = append(all, workload{name: name, value: footer, theirs: func() thrift.TStruct { return new(theirparquet.FileMetaData) }})
	}
	return all
}

func spansWorkload(name string, v *ours.Spans) workload {
	return workload{name, v, func() thrift.TStruct { return new(theirs.Spans) }, readSpans, func(b []byte) int { return writeSpans(b, v) }}
}

// word returns from least to most letters.
func word(least, most int) string {
	b := make([]byte, least+random.IntN(most-least+1))
	for i := range b {
		b[i] = 'a' + byte(random.IntN(26))
	}
	return string(b)
}

// number returns one of any length.
func number() int64 { return int64(random.Uint64()) >> random.IntN(64) }

func spans(n int) *ours.Spans {
	v := &ours.Spans{Process: "checkout", Spans: make([]ours.Span, n)}
	for i := range v.Spans {
		s := &v.Spans[i]
		*s = ours.Span{Trace: int64(random.Uint64()), ID: int64(random.Uint64()), Parent: int64(random.Uint64()), Operation: word(8, 30),
			Flags: 1, Start: 1_760_000_000_000_000 + random.Int64N(1e9), Duration: random.Int64N(1e6), Tags: make([]ours.Tag, 3+random.IntN(8))}
		for j := range s.Tags {
			t := &s.Tags[j]
			t.Key, t.Kind = word(5, 20), ours.TagType(max(random.IntN(7)-3, 0))
			switch t.Kind {
			case ours.TagTypeText:
				t.Text = compact.Some(word(2, 60))
			case ours.TagTypeReal:
				t.Real = compact.Some(random.Float64())
			case ours.TagTypeFlag:
				t.Flag = compact.Some(random.IntN(2) == 0)
			default:
				t.Number = compact.Some(random.Int64N(1000))
			}
		}
	}
	return v
}

// rows returns a table in which each column has one type, and half of the cells are null.
func rows(n, columns int) *ours.Rows {
	v := &ours.Rows{Rows: make([]ours.Row, n)}
	for i := range v.Rows {
		v.Rows[i].Cells = make([]ours.Cell, columns)
		for j := range columns {
			switch c := &v.Rows[i].Cells[j]; {
			case random.IntN(2) == 0:
			case j%5 == 0:
				c.Medium = compact.Some(random.Int32N(100000))
			case j%5 == 1:
				c.Large = compact.Some(number())
			case j%5 == 2:
				c.Real = compact.Some(random.NormFloat64())
			case j%5 == 3:
				c.Flag = compact.Some(random.IntN(2) == 0)
			default:
				c.Text = compact.Some(word(3, 24))
			}
		}
	}
	return v
}

func tables(n int) *ours.Tables {
	v := &ours.Tables{Tables: make([]ours.Table, n)}
	for i := range v.Tables {
		t := &v.Tables[i]
		t.Name = word(6, 20)
		for j := range 5 + random.IntN(20) {
			t.Parameters = append(t.Parameters, compact.Entry[string, string]{Key: fmt.Sprint(word(6, 24), j), Value: word(1, 40)})
			t.Counts = append(t.Counts, compact.Entry[int32, int64]{Key: int32(j), Value: random.Int64N(1e7)})
		}
	}
	return v
}

func numbers(n int) *ours.Numbers {
	v := &ours.Numbers{Values: make([]int64, n)}
	for i := range v.Values {
		v.Values[i] = number()
	}
	return v
}
