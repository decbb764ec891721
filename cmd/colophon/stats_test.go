package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/text"
)

func TestStats(t *testing.T) {
	sh := newShell(t)
	sh.prints("column,type,values,nulls,nans,infinities,min,max,distinct,shortest,longest,histogram,counts,estimated\n"+
		"city,string,4,0,,,Lisbon,Lisbon,1,6,6,█,[4],false\n",
		"stats trips.parquet --columns city --format csv --where", "city = 'Lisbon'")
	sh.prints(sh.output("stats trips.parquet"), "stats trips.csv")
	sh.prints(`{"column":"km","type":"float64","values":0,"nulls":0,"nans":0,"infinities":0,"min":null,"max":null,"distinct":0,`+
		`"shortest":null,"longest":null,"histogram":"","counts":[],"estimated":false}`+"\n", "stats trips.parquet --columns km --where id<0")
	sh.ends(exitFailed, `the nearest name is "fare"`, "stats trips.parquet --columns far")
	sh.ends(exitUsage, "PATH is missing", "stats")
}

func TestStatsAsATable(t *testing.T) {
	sh := newShell(t)
	rows := "x,s\nNaN,\x1b" + strings.Repeat("é", 50) + "\nInf,\n1e9,\n"
	for i := range 5000 {
		rows += fmt.Sprint(i, ",\n")
	}
	sh.save("t.csv", rows)
	got := sh.output("stats t.csv --format table")
	for _, want := range []string{" Infinity ", "  ~4971  ", "~█              ▁ +1 NaN +1 infinite\n", `\u001b` + strings.Repeat("é", 39) + "…", "length 101\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestANarrowTerminalKeepsTheHistograms(t *testing.T) {
	table := tabletest.Open(t, filepath.Join(testdata, "trips.parquet"), nil)
	summaries := must.Get(table.Summarize(t.Context(), columnar.Query{}))
	for width := 72; width < 140; width++ {
		var out strings.Builder
		schema, b := statsTable(summaries, width)
		p := text.NewTable(&out, schema, width)
		must.Succeed(t, p.Print(b), p.Close())
		if got := out.String(); !strings.Contains(got, "█▃▃▅    ▃      ▃\n") || width > 110 && !strings.Contains(got, "timestamp(us, utc)") {
			t.Errorf("in %d cells:\n%s", width, got)
		}
	}
}
