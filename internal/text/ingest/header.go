package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A row is a record near the top of a file.
type row struct {
	cells      []string
	text       string // as the file has it
	end        int    // the offset in the head after it
	line       int64
	afterBlank bool
}

func countFunc(cells []string, f func(string) bool) (n int) {
	for _, cell := range cells {
		if f(cell) {
			n++
		}
	}
	return n
}

func (r row) filled() int { return countFunc(r.cells, func(s string) bool { return s != "" }) }

// fits reports whether r can be a row under that header.
func (r row) fits(header row) bool {
	n := min(len(r.cells), len(header.cells))
	return strings.Join(r.cells[n:], "") == "" && strings.Join(header.cells[n:], "") == ""
}

// isPadded reports whether a space follows every delimiter.
func (r row) isPadded(delimiter string) bool {
	text := strings.TrimRight(r.text, " \r\n"+delimiter)
	return r.filled() > 1 && strings.Count(text, delimiter) == strings.Count(text, delimiter+" ")
}

// A preview is the top of a file as one delimiter cuts it.
type preview struct {
	delimiter string
	rows      []row // those that are not blank
	header    int   // an index of rows
	score     int   // how well the delimiter suits; 0 if it does not
	err       error // why the file cannot be read so
}

func newPreview(head chunk, delimiter string, o *Options) *preview {
	p := &preview{delimiter: delimiter}
	r := records{chunk: &head, delimiter: delimiter}
	for size, blank := len(head.text), false; len(p.rows) < previewRows; {
		text := head.text
		ok, err := r.next()
		if len(p.rows) == 0 {
			p.err = err // a later one may only mean that the head ends inside quotes
		}
		if !ok {
			break
		}
		next := row{text: text[:len(text)-len(head.text)], end: size - len(head.text), line: r.at, afterBlank: blank}
		for _, c := range r.cells {
			next.cells = append(next.cells, c.value())
		}
		blank = next.filled() == 0 && !(r.cells[0].quoted && o.given != nil && o.given.has(""))
		if !blank {
			p.rows = append(p.rows, next)
		}
	}
	if len(p.rows) > 0 {
		p.header, p.err = findHeader(p.rows, o)
		p.score = score(p.rows, p.header, o)
	}
	return p
}

// score is the number of a given schema's names in the header, or else of the
// rows that fit it.
func score(rows []row, h int, o *Options) (n int) {
	header := rows[h]
	if o.given != nil && !o.NoHeader {
		distinct := slices.Compact(slices.Sorted(slices.Values(header.cells)))
		return countFunc(distinct, o.given.has)
	}
	if o.given != nil {
		header.cells = slices.Repeat([]string{"name"}, len(o.given.children))
	} else if len(header.cells) == 1 {
		return 0
	}
	for _, r := range rows[h:] {
		if r.fits(header) {
			n++
		}
	}
	if len(rows[0].cells) == 1 && o.given == nil && 2*n <= max(len(rows)-h, 2) {
		return 0 // one column, with this character in a few values
	}
	if h == 0 && n > 1 && rows[1].fits(header) && !rows[1].afterBlank {
		n += previewRows // the first line needs no title to be a header, which outweighs any count
	}
	return n
}

// findHeader returns the index of the header. Where a row might be lost by that
// choice, it also returns an error.
func findHeader(rows []row, o *Options) (int, error) {
	if o.Skip >= 0 || o.NoHeader {
		return 0, nil
	}
	wide := slices.IndexFunc(rows, func(r row) bool { return r.filled() > 1 })
	if o.given != nil {
		h := max(0, slices.IndexFunc(rows, func(r row) bool { return slices.ContainsFunc(r.cells, o.given.has) }))
		if h > 0 && wide != h && (wide >= 0 || !rows[h].afterBlank) {
			return h, atLine(fault.Corrupt("the header has rows above it; --skip %d drops them", rows[h].line-1), rows[h].line)
		}
		return h, nil
	}
	switch {
	case wide > 0 && isTitle(rows[:wide], rows[wide:]):
		return wide, nil
	case wide > 0 && (rows[wide].afterBlank || !rows[wide].fits(rows[0]) || !isData(rows[wide:])):
		return wide, errTitle(rows[0], rows[wide])
	case wide < 0 && len(rows) > 1 && rows[1].afterBlank && namesTypedColumn(rows[1:]):
		return 0, errTitle(rows[0], rows[1])
	case isData(rows):
		return 0, atLine(fault.Corrupt("the first row looks like data: --no-header reads it as a row, and --skip %d as the header", rows[0].line-1), rows[0].line)
	}
	return 0, nil
}

func errTitle(first, next row) error {
	return atLine(fault.Corrupt("%s may be the header or a title: --skip %d takes it for the header, and --skip %d takes line %d",
		scalar.Quote(strings.Join(first.cells, "")), first.line-1, next.line-1, next.line), first.line)
}

// isTitle reports whether lines of one filled cell cannot be the start of the
// table: a blank line sets them apart, or the rows are too wide for them.
func isTitle(lines, table []row) bool {
	header := table[0]
	switch {
	case isData(table):
		return false
	case len(lines) == 1:
		return header.afterBlank || !header.fits(lines[0]) && namesTypedColumn(table)
	}
	// Several lines may be a table of their own.
	isTable := columnGuess(lines, 0).kinds&numbers != 0 || lines[0].cells[0] != "" && slices.Contains(header.cells, lines[0].cells[0])
	return header.afterBlank && namesTypedColumn(table) && !isTable
}

// columnGuess sums up cell i of the rows.
func columnGuess(rows []row, i int) (g guess) {
	for _, r := range rows {
		if i < len(r.cells) && r.cells[i] != "" {
			g.merge(guessCell(r.cells[i]))
		}
	}
	return g
}

// namesTypedColumn reports whether the first row has a word above a column that has none.
func namesTypedColumn(rows []row) bool {
	for i := range rows[0].cells {
		below := columnGuess(rows[1:], i).kinds
		if columnGuess(rows[:1], i).kinds == words && below != 0 && below&words == 0 {
			return true
		}
	}
	return false
}

var isYear = regexp.MustCompile(`^(1[89]|20)\d\d$|^2100$`).MatchString

// isData reports whether the first row has a value of the kind that is below it.
// Years often name columns, so they count only above years, or, if there is just
// one, above numbers of about that size.
func isData(rows []row) bool {
	years, aboveYears := countFunc(rows[0].cells, isYear), 0
	for i, name := range rows[0].cells {
		typed := columnGuess(rows[:1], i).kinds & (valueKinds&^(words|nonFinite) | codes)
		below := columnGuess(rows[1:], i)
		switch {
		case !isYear(name):
			if typed != 0 && (below.kinds == 0 || below.kinds&typed != 0) {
				return true
			}
		case len(rows) > 1 && i < len(rows[1].cells) && isYear(rows[1].cells[i]), years == 1 && below.whole >= 3 && below.whole <= 5:
			aboveYears++
		}
	}
	return years > 0 && 2*aboveYears >= years
}
