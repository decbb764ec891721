package text

import (
	"fmt"
	"slices"
)

const (
	gap      = 2 // between columns
	ellipsis = "…"
	// readableWidth is as narrow as a column is made so that another can be shown.
	readableWidth = 14
	// noteLines is the most lines that name the columns which are left out.
	noteLines = 4
)

// A tableColumn is the layout of one column. Its widths are in cells.
type tableColumn struct {
	name    []byte
	isRight bool
	isRigid bool // its values, such as numbers and times, mean little when they are cut
	widest  int  // of its name and its values
	needed  int  // by its values, if it is rigid
	width   int
}

// see notes a value's width, and reports whether that is a new greatest.
func (c *tableColumn) see(width int) bool {
	before := [2]int{c.widest, c.needed}
	c.widest = max(c.widest, width)
	if c.isRigid {
		c.needed = max(c.needed, width)
	}
	return before != [2]int{c.widest, c.needed}
}

func (c *tableColumn) leastWidth() int { return max(c.needed, min(c.widest, readableWidth)) }

// fitting returns how many of the first columns can be shown in a line, which is at least one.
func fitting(columns []tableColumn, line int) int {
	for i := range columns {
		line -= columns[i].leastWidth()
		if line < 0 {
			return max(i, 1)
		}
		line -= gap
	}
	return len(columns)
}

// shareLine gives each column its least width, and what is left of the line to the narrowest that
// have use for it. If too little is left, it cuts the widest, and rigid ones last.
func shareLine(columns []tableColumn, line int) {
	spare := line - gap*(len(columns)-1)
	for i := range columns {
		columns[i].width = columns[i].leastWidth()
		spare -= columns[i].width
	}
	for ; spare > 0; spare-- {
		narrowest := pick(columns, func(c *tableColumn) (int, bool) { return -c.width, c.width < c.widest })
		if narrowest == nil {
			break
		}
		narrowest.width++
	}
	for ; spare < 0; spare++ {
		widest := pick(columns, func(c *tableColumn) (int, bool) { return c.width, c.width > max(c.needed, readableWidth/2) })
		if widest == nil {
			widest = pick(columns, func(c *tableColumn) (int, bool) { return c.width, true })
		}
		widest.width--
	}
}

// pick returns the column with the highest rank among those that have one, or nil.
func pick(columns []tableColumn, rank func(*tableColumn) (int, bool)) (best *tableColumn) {
	highest := 0
	for i := range columns {
		if r, ok := rank(&columns[i]); ok && (best == nil || r > highest) {
			best, highest = &columns[i], r
		}
	}
	return best
}

// cut returns s if it fits in width, and otherwise its start and an ellipsis.
func cut(s []byte, width int) []byte {
	if end, _ := measure(s, width); end == len(s) {
		return s
	}
	end, _ := measure(s, width-1)
	return slices.Concat(s[:end], []byte(ellipsis))
}

// appendLeftOut names the columns in lines of that width.
func appendLeftOut(dst []byte, columns []tableColumn, width int) []byte {
	line := fmt.Appendf(nil, "columns left out (%d):", len(columns))
	lines := 1
	for i, c := range columns {
		name := slices.Concat([]byte(" "), c.name)
		if i < len(columns)-1 {
			name = append(name, ',')
		}
		if displayWidth(line)+displayWidth(name) > width && lines < noteLines {
			dst = append(append(dst, cut(line, width)...), '\n')
			line = []byte(" ")
			lines++
		}
		line = append(line, name...)
		if lines == noteLines && displayWidth(line) > width {
			break
		}
	}
	return append(append(dst, cut(line, width)...), '\n')
}
