// Chart draws the README's figure from the tables that the suites print:
//
//	for suite in shapes thrift rpc rows write lookup carbon; do go run ./$suite; done | go run ./chart > ../docs/speed.svg
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strconv"

	"github.com/colophon/colophon/bench/internal/measure"
)

const (
	speedUp = ` \| \S+ \| ([\d.]+)x`
	// These are columns of the summary of the shapes.
	scans  = ` \| ([\d.]+)`
	writes = `(?: \| \S+){3}` + scans

	engines = "the fastest of Polars, DuckDB and pyarrow"
)

// Each bar has a pattern for its row, up to its figure.
var bars = []struct{ label, peer, row string }{
	{"scan Parquet, mean of all shapes", engines, `geometric mean` + scans},
	{"the worst shape", engines, `worst` + scans},
	{"write Parquet, mean of all shapes", engines, `geometric mean` + writes},
	{"the worst shape", engines, `worst` + writes},
	{"scan it into structs", "parquet-go", `read lineitem, snappy \| colophon` + speedUp},
	{"write it from structs", "parquet-go", `write 1M rows \| colophon, structs` + speedUp},
	{"read 3 of 10,000 columns", "parquet-go", `3 of 10,000 columns, 5 row groups \| colophon` + speedUp},
	{"scan CarbonData into columns", "the Java SDK", `scan into vectors \| Colophon, Java's file` + speedUp},
	{"decode a Parquet footer", "apache/thrift", `decode footer-typical \| colophon Decode` + speedUp},
	{"encode it", "apache/thrift", `encode footer-typical \| colophon Append` + speedUp},
	{"a call with 1,000 structs", "apache/thrift", `1,000 structs each way, framed compact \| colophon` + speedUp},
}

func main() {
	const width, left, top, pitch, perTime = 800, 230, 40, 26, 18
	tables := measure.Must(io.ReadAll(os.Stdin))
	height := top + pitch*len(bars) + 10
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%d" y="22" font-weight="bold">Times as fast as the peer, on one thread</text>
`, width, height, left)
	for i, bar := range bars {
		m := regexp.MustCompile(`(?m)^\| ` + bar.row).FindSubmatch(tables)
		if m == nil {
			log.Fatalf("the input has no row for %q", bar.label)
		}
		times, y := measure.Must(strconv.ParseFloat(string(m[1]), 64)), top+pitch*i
		length := min(int(times*perTime), width-left-130)
		fmt.Printf(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+14, bar.label)
		fmt.Printf(`<rect x="%d" y="%d" width="%d" height="19" fill="#2a7ab0"/>`, left, y, length)
		fmt.Printf(`<text x="%d" y="%d">%.1fx %s</text>`+"\n", left+length+6, y+14, times, bar.peer)
	}
	fmt.Printf(`<path d="M%d %dV%d" stroke="black" stroke-dasharray="3"/>`+"\n</svg>\n", left+perTime, top-6, height-8)
}
