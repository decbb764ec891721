package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/colophon/colophon/bench/internal/measure"
)

// An outcome is what was measured of one shape.
type outcome struct {
	shape                     string
	scans, writes             []measure.Result
	scanScaling, writeScaling []measure.Result
	sizes                     map[string]*int64
}

// ratio returns the least time of the peers over that of base, or NaN if one was not run.
func ratio(results []measure.Result, base string, peers ...string) float64 {
	timeOf := func(peer string) float64 {
		if at := slices.IndexFunc(results, func(r measure.Result) bool { return r.Peer == peer }); at >= 0 {
			return float64(results[at].Time)
		}
		return math.NaN()
	}
	least := math.Inf(1)
	for _, peer := range peers {
		least = min(least, timeOf(peer))
	}
	return least / timeOf(base)
}

var engines = []string{"Polars", "DuckDB", "pyarrow"}

// A figure is a column of the summary. In all but the size, more is better.
type figure struct {
	heading string
	of      func(*outcome) float64
	worse   func(a, b float64) float64
}

var figures = []figure{
	{"scan: the fastest engine", func(o *outcome) float64 { return ratio(o.scans, "colophon", engines...) }, math.Min},
	{"arrow-rs", func(o *outcome) float64 { return ratio(o.scans, "colophon", "arrow-rs") }, math.Min},
	{"parquet-go", func(o *outcome) float64 { return ratio(o.scans, "colophon", "parquet-go") }, math.Min},
	{"write: the fastest engine", func(o *outcome) float64 { return ratio(o.writes, "colophon", engines...) }, math.Min},
	{"arrow-rs", func(o *outcome) float64 { return ratio(o.writes, "colophon", "arrow-rs") }, math.Min},
	{"size", func(o *outcome) float64 {
		return float64(*o.sizes["colophon"]) / float64(min(*o.sizes["pyarrow"], *o.sizes["Polars"]))
	}, math.Max},
	{"two threads: scan", func(o *outcome) float64 { return ratio(o.scanScaling, "colophon on 2", "colophon on 1") }, math.Min},
	{"Polars'", func(o *outcome) float64 { return ratio(o.scanScaling, "Polars on 2", "Polars on 1") }, math.Min},
	{"write", func(o *outcome) float64 { return ratio(o.writeScaling, "colophon on 2", "colophon on 1") }, math.Min},
	{"Polars'", func(o *outcome) float64 { return ratio(o.writeScaling, "Polars on 2", "Polars on 1") }, math.Min},
}

// summarize prints the figures that were measured, for each shape and for all.
func summarize(all []outcome) {
	rows := []string{"| shape |", "| --- |"}
	for _, o := range all {
		rows = append(rows, "| "+o.shape+" |")
	}
	rows = append(rows, "| geometric mean |", "| worst |")
	for _, f := range figures {
		cells := []string{f.heading, "---:"}
		var values []float64
		for i := range all {
			cell := ""
			if x := f.of(&all[i]); x > 0 && !math.IsInf(x, 0) {
				cell = fmt.Sprintf("%.2f", x)
				values = append(values, x)
			}
			cells = append(cells, cell)
		}
		if values == nil {
			continue
		}
		logs, worst := 0.0, values[0]
		for _, x := range values {
			logs += math.Log(x)
			worst = f.worse(worst, x)
		}
		cells = append(cells, fmt.Sprintf("%.2f", math.Exp(logs/float64(len(values)))), fmt.Sprintf("%.2f", worst))
		for i, cell := range cells {
			rows[i] += " " + cell + " |"
		}
	}
	fmt.Println()
	for _, row := range rows {
		fmt.Println(row)
	}
}
