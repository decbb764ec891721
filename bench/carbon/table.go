package main

import (
	"context"
	"iter"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/colophon/colophon/bench/internal/measure"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// declarations are the table's columns, in Java's words.
const declarations = "l_orderkey long;l_partkey long;l_suppkey long;l_linenumber int;" +
	"l_quantity decimal(15,2);l_extendedprice decimal(15,2);l_discount decimal(15,2);l_tax decimal(15,2);" +
	"l_returnflag string;l_linestatus string;l_shipdate date;l_commitdate date;l_receiptdate date;" +
	"l_shipinstruct string;l_shipmode string;l_comment string"

const (
	key        = "l_partkey"
	rowsPerKey = 10
)

// A row is what a scan into rows fills.
type row struct {
	OrderKey      int64  `column:"l_orderkey"`
	PartKey       int64  `column:"l_partkey"`
	SuppKey       int64  `column:"l_suppkey"`
	LineNumber    int32  `column:"l_linenumber"`
	Quantity      int64  `column:"l_quantity,decimal(15,2)"`
	ExtendedPrice int64  `column:"l_extendedprice,decimal(15,2)"`
	Discount      int64  `column:"l_discount,decimal(15,2)"`
	Tax           int64  `column:"l_tax,decimal(15,2)"`
	ReturnFlag    string `column:"l_returnflag"`
	LineStatus    string `column:"l_linestatus"`
	ShipDate      int32  `column:"l_shipdate,date"`
	CommitDate    int32  `column:"l_commitdate,date"`
	ReceiptDate   int32  `column:"l_receiptdate,date"`
	ShipInstruct  string `column:"l_shipinstruct"`
	ShipMode      string `column:"l_shipmode"`
	Comment       string `column:"l_comment"`
}

var (
	schema = measure.Must(columnar.SchemaOf[row]())

	instructions = []string{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}
	modes        = []string{"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"}
	words        = strings.Fields(`furiously carefully quickly slyly blithely final special pending regular express ironic
		even bold unusual packages requests accounts deposits theodolites instructions platelets foxes sleep wake haggle
		nag boost about above along the`)
)

// generate yields n seeded rows shaped like TPC-H lineitem.
func generate(n int) iter.Seq[row] {
	return func(yield func(row) bool) {
		r := rand.New(rand.NewPCG(1, 1))
		var x row
		var lines, ordered int32
		var comment []string
		for range n {
			x.LineNumber++
			if x.LineNumber > lines {
				x.OrderKey += 4
				x.LineNumber = 1
				lines = 1 + r.Int32N(7)
				ordered = 8035 + r.Int32N(2406)
			}
			x.PartKey = 1 + r.Int64N(int64(n/rowsPerKey))
			x.SuppKey = 1 + r.Int64N(10_000)
			x.Quantity = 100 * (1 + r.Int64N(50))
			x.ExtendedPrice = x.Quantity / 100 * (90_000 + x.PartKey/10%20_001 + 100*(x.PartKey%1000))
			x.Discount, x.Tax = r.Int64N(11), r.Int64N(9)
			x.ShipDate, x.CommitDate = ordered+1+r.Int32N(121), ordered+30+r.Int32N(61)
			x.ReceiptDate = x.ShipDate + 1 + r.Int32N(30)
			x.ReturnFlag, x.LineStatus = "N", "O"
			if x.ShipDate <= 9298 {
				x.ReturnFlag, x.LineStatus = []string{"R", "A"}[r.IntN(2)], "F"
			}
			comment = comment[:0]
			for range 2 + r.IntN(4) {
				comment = append(comment, words[r.IntN(len(words))])
			}
			x.ShipInstruct = instructions[r.IntN(4)]
			x.ShipMode = modes[r.IntN(7)]
			x.Comment = strings.Join(comment, " ")
			if !yield(x) {
				return
			}
		}
	}
}

// create writes n generated rows as a table.
func create(dir string, n int, o columnar.WriterOptions) {
	o.Format = columnar.CarbonData
	w := measure.Must(columnar.Create(dir, schema, &o))
	var rows []row
	for x := range generate(n) {
		rows = append(rows, x)
		if len(rows) == 4096 {
			measure.Check(columnar.Write(w, rows...))
			rows = rows[:0]
		}
	}
	measure.Check(columnar.Write(w, rows...))
	measure.Check(w.Close())
}

// printText writes a table as lines of fields that | separates.
func printText(name string, t *columnar.Table) {
	var text []byte
	for b, err := range t.Batches(context.Background(), columnar.Query{}) {
		measure.Check(err)
		var formats []scalar.Formatter
		for c := range b.Columns {
			formats = append(formats, scalar.Format(&b.Columns[c]))
		}
		for i := range b.Len {
			for _, format := range formats {
				text = append(format(text, i), '|')
			}
			text[len(text)-1] = '\n'
		}
	}
	measure.Check(os.WriteFile(name, text, 0o644))
}

// fields is text that has been split, as Java's writer is given it.
type fields struct {
	text   string
	starts []int32 // of each field, and of one after the last
}

func loadFields(name string) fields {
	f := fields{text: string(measure.Must(os.ReadFile(name))), starts: []int32{0}}
	for i := range len(f.text) {
		if f.text[i] == '|' || f.text[i] == '\n' {
			f.starts = append(f.starts, int32(i+1))
		}
	}
	return f
}

// write parses the fields and writes them as a table.
func (f fields) write(dir string, sortBy []string) {
	w := measure.Must(columnar.Create(dir, schema, &columnar.WriterOptions{Format: columnar.CarbonData, SortBy: sortBy}))
	b := column.NewBatch(schema)
	for at := 0; at < len(f.starts)-1; b.Reset() {
		for ; b.Len < 4096 && at < len(f.starts)-1; b.Len++ {
			for c := range b.Columns {
				measure.Check(scalar.Append(&b.Columns[c], f.text[f.starts[at]:f.starts[at+1]-1]))
				at++
			}
		}
		measure.Check(w.WriteBatch(b))
	}
	measure.Check(w.Close())
}
