package main

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

const statsTableFields = "column: string, type: string, nulls: int64, min: string, max: string, distinct: string, histogram: string"

// statsTable returns the summaries for people to read. In lines of a given width it makes room
// for the histograms, by shorter bounds and then by leaving out the types.
func statsTable(summaries []columnar.Summary, width int) (column.Schema, *column.Batch) {
	const typeColumn, gaps = 1, 12
	const leastBound, fairBound, mostBound = 10, 20, 40 // characters
	schema, b := newBatch(statsTableFields, len(summaries))
	widths := make([]int, len(schema.Fields))
	for c, f := range schema.Fields {
		widths[c] = len(f.Name)
	}
	for _, s := range summaries {
		cells := []string{s.Path, typeCell(&s), fmt.Sprint(s.Nulls), "", "", distinctCell(&s), histogramCell(&s)}
		for c, cell := range cells {
			widths[c] = max(widths[c], utf8.RuneCountInString(cell))
		}
		for _, c := range []int{0, typeColumn, 5, 6} {
			b.Columns[c].AppendString(cells[c])
		}
		column.Append(&b.Columns[2], s.Nulls)
	}
	room := width - gaps - widths[0] - widths[typeColumn] - widths[2] - widths[5] - widths[6]
	hasTypes := width == 0 || room >= 2*fairBound
	if !hasTypes {
		room += widths[typeColumn] + 2
	}
	chars := mostBound
	if width > 0 {
		chars = max(leastBound, min(room/2-1, mostBound))
	}
	for i := range summaries {
		appendBound(&b.Columns[3], &summaries[i], 0, chars)
		appendBound(&b.Columns[4], &summaries[i], 1, chars)
	}
	if !hasTypes {
		schema.Fields = slices.Concat(schema.Fields[:typeColumn], schema.Fields[typeColumn+1:])
		b.Columns = slices.Delete(b.Columns, typeColumn, typeColumn+1)
	}
	return schema, b
}

func typeCell(s *columnar.Summary) string {
	name, _, _ := strings.Cut(s.Type.String(), "<") // its parts have their own rows
	return name
}

func estimateMark(s *columnar.Summary) string {
	if s.Estimated {
		return "~"
	}
	return ""
}

func distinctCell(s *columnar.Summary) string {
	if vec.Nested(&s.Type) {
		return "-"
	}
	return fmt.Sprint(estimateMark(s), s.Distinct)
}

func histogramCell(s *columnar.Summary) string {
	var parts []string
	if len(s.Histogram) > 0 {
		parts = append(parts, estimateMark(s)+blocks(s.Histogram))
	}
	if unit := lengthUnit(s); unit != "" && s.Shortest < s.Longest {
		parts = append(parts, fmt.Sprintf("%d-%d %s", s.Shortest, s.Longest, unit))
	} else if unit != "" {
		parts = []string{fmt.Sprint("length ", s.Longest)}
	}
	if s.NaNs > 0 {
		parts = append(parts, fmt.Sprintf("+%d NaN", s.NaNs))
	}
	if s.Infinities > 0 {
		parts = append(parts, fmt.Sprintf("+%d infinite", s.Infinities))
	}
	if parts == nil {
		return "-"
	}
	return strings.Join(parts, " ")
}
