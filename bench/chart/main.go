// Chart draws the README's figure from the table of shapes in docs/benchmarks.md:
//
//	go run ./chart < ../docs/benchmarks.md > ../docs/speed.svg
package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/colophon/colophon/bench/internal/measure"
)

// shapeRow matches a row of that table, with its name and its scan and write beside the engines.
var shapeRow = regexp.MustCompile(`(?m)^\| \**([\w -]+)\** \|[^|]*\| ([\d.]+) \| [\d.]+ \| [\d.]+ \| ([\d.]+) \| [\d.]+ \| [\d.]+ \|$`)

const (
	width, left, top, pitch = 800, 130, 58, 20
	panel, perTime          = 330, 72 // the width of the scans or the writes, and of a ratio of 1
	faster, slower          = "#2a7ab0", "#c0392b"
)

func main() { fmt.Print(draw(string(measure.Must(io.ReadAll(os.Stdin))))) }

func draw(page string) string {
	_, section, _ := strings.Cut(page, "## Parquet of many shapes")
	section, _, _ = strings.Cut(section, "\n#")
	rows := shapeRow.FindAllStringSubmatch(section, -1)
	bottom := top + pitch*len(rows)
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%d" y="20" font-weight="bold">Parquet on one thread: times as fast as the fastest of Polars, DuckDB and pyarrow</text>
`, width, bottom+10, left)
	for i, row := range rows {
		y := top + pitch*i
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+12, row[1])
		for side, figure := range row[2:] {
			times := measure.Must(strconv.ParseFloat(figure, 64))
			x, length, colour := left+side*panel, int(times*perTime), faster
			if times < 1 {
				colour = slower
			}
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="15" fill="%s"/>`, x, y, length, colour)
			fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text>`, x+max(length, perTime)+6, y+12, figure)
		}
		svg.WriteString("\n")
	}
	for side, job := range []string{"scan", "write"} {
		x := left + side*panel
		fmt.Fprintf(&svg, `<text x="%d" y="%d" font-weight="bold">%s</text>`, x, top-10, job)
		fmt.Fprintf(&svg, `<path d="M%d %dV%d" stroke="black" stroke-dasharray="3"/>`+"\n", x+perTime, top-4, bottom)
	}
	return svg.String() + "</svg>\n"
}
