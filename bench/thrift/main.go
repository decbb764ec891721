// Thrift times the compact codec against other decoders and encoders of Parquet's
// metadata, each in the fastest configuration that its public API offers.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"math"
	"os/exec"
	"strings"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/compact/wire"
	"github.com/colophon/colophon/gen/parquet"
)

var native = flag.Bool("native", false, "add arrow-rs and Polars, which need cargo and python3 with polars")

//go:embed time_polars.py
var polarsScript string

const baseline = "apache/thrift"

func main() {
	flag.Parse()
	defer measure.Finish()
	ratios := map[string][]float64{}
	for _, w := range workloads() {
		for _, job := range []struct {
			name  string
			cases func(workload) []measure.Case
		}{{"decode", decoders}, {"encode", encoders}} {
			results := measure.Compare(job.name+" "+w.name, job.cases(w)...)
			for _, r := range results {
				if w.isFooter() && results[0].Peer == baseline {
					ratios[r.Peer] = append(ratios[r.Peer], float64(results[0].Time)/float64(r.Time))
				}
			}
		}
		if w.isFooter() {
			measure.Compare("skip chunks of "+w.name, skippers(w)...)
		}
	}
	fmt.Println()
	for _, peer := range []string{"colophon Decode", "colophon Unmarshal", "colophon Append"} {
		product := 1.0
		for _, ratio := range ratios[peer] {
			product *= ratio
		}
		if n := len(ratios[peer]); n > 0 {
			fmt.Printf("- %s, geometric mean of %d footers: %.1fx\n", peer, n, math.Pow(product, 1/float64(n)))
		}
	}
}

// A workload is a run of messages of one struct, back to back.
type workload struct {
	name string
	data []byte
}

func (w workload) isFooter() bool { return strings.HasPrefix(w.name, "footer-") }

// pick returns the one of its arguments that stands for w's struct.
func pick[T any](w workload, footer, pageHeader, columnIndex, offsetIndex T) T {
	switch w.name {
	case "page-headers":
		return pageHeader
	case "column-index":
		return columnIndex
	case "offset-index":
		return offsetIndex
	}
	return footer
}

func newStruct[T any, P interface {
	*T
	compact.Struct
}]() compact.Struct {
	return P(new(T))
}

func (w workload) fresh() func() compact.Struct {
	return pick[func() compact.Struct](w, newStruct[parquet.FileMetaData], newStruct[parquet.PageHeader], newStruct[parquet.ColumnIndex], newStruct[parquet.OffsetIndex])
}

func (w workload) messages() (messages [][]byte) {
	for p := 0; p < len(w.data); {
		end := measure.Must(wire.Skip(w.data, p, wire.Struct))
		messages, p = append(messages, w.data[p:end]), end
	}
	return messages
}

// lazy makes a case whose set-up runs in its first, untimed, run.
func lazy(peer string, w workload, setUp func(workload) func()) measure.Case {
	var run func()
	return measure.Case{Peer: peer, Run: func() {
		if run == nil {
			run = setUp(w)
		}
		run()
	}}
}

func decoders(w workload) []measure.Case {
	cases := []measure.Case{
		lazy(baseline, w, apacheDecode),
		lazy("parquet-go, fresh struct", w, parquetGoDecode(false)),
		lazy("parquet-go, reused struct", w, parquetGoDecode(true)),
	}
	if w.isFooter() {
		cases = append(cases, lazy("arrow-go (builds the schema too)", w, arrowDecode))
		if *native {
			cases = append(cases,
				measure.Case{Peer: "arrow-rs (builds the schema too)", Self: measure.Command(w.data, measure.Cargo("thrift/arrowrs"))},
				measure.Case{Peer: "Polars (ignores some fields)", Self: measure.Command(w.data, exec.Command("python3", "-c", polarsScript))})
		}
	}
	return append(cases, lazy("colophon Unmarshal", w, unmarshal), lazy("colophon Decode", w, decode))
}

func encoders(w workload) []measure.Case {
	cases := []measure.Case{lazy(baseline, w, apacheEncode), lazy("parquet-go", w, parquetGoEncode)}
	if w.isFooter() {
		cases = append(cases, lazy("arrow-go", w, arrowEncode))
	}
	return append(cases, lazy("colophon Append", w, encode))
}

// skippers pass over a footer's column chunks, as a reader of a few columns does.
func skippers(w workload) []measure.Case {
	var footer parquet.FileMetaData
	measure.Check(compact.Unmarshal(w.data, &footer))
	chunks := workload{name: w.name}
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			chunks.data = measure.Must(compact.Append(chunks.data, &group.Columns[i]))
		}
	}
	return []measure.Case{
		lazy(baseline, chunks, apacheSkip),
		{Peer: "colophon Skip", Run: func() {
			for p := 0; p < len(chunks.data); {
				p = measure.Must(wire.Skip(chunks.data, p, wire.Struct))
			}
		}},
		{Peer: "colophon Skipper", Run: func() {
			var s wire.Skipper
			for p := 0; p < len(chunks.data); {
				p = measure.Must(s.Struct(chunks.data, p))
			}
		}},
	}
}

func unmarshal(w workload) func() {
	fresh, messages := w.fresh(), w.messages()
	return func() {
		for _, m := range messages {
			measure.Check(compact.Unmarshal(m, fresh()))
		}
	}
}

func decode(w workload) func() {
	var d compact.Decoder
	v := w.fresh()()
	return func() {
		for rest := w.data; len(rest) > 0; {
			rest = rest[measure.Must(d.Decode(rest, v)):]
		}
	}
}

func encode(w workload) func() {
	var values []compact.Struct
	for _, m := range w.messages() {
		v := w.fresh()()
		measure.Check(compact.Unmarshal(m, v))
		values = append(values, v)
	}
	var buf []byte
	return func() {
		buf = buf[:0]
		for _, v := range values {
			buf = measure.Must(compact.Append(buf, v))
		}
	}
}
