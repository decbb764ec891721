package ingest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A layout is how one CSV file is arranged.
type layout struct {
	delimiter string
	names     []string // of its columns, all different
	unnamed   []bool   // the header's cell was empty
	padded    bool     // space after a delimiter is not part of the cell
	aligned   bool     // nor is space before one

	places []int // of its columns in a plan's schema; -1 for one that must be empty
	absent []int // the places that it lacks
}

// sepLine matches the line with which a file tells Excel its delimiter.
var sepLine = regexp.MustCompile(`^(?i:sep)=([^"\r\n])[\r\n]*$`)

// startCSV finds the layout of a file, and leaves t at its first row of data.
func (t *stream) startCSV(in Input, o *Options) (*layout, error) {
	delimiter, skip := DelimiterOfName(in.Name), int64(o.Skip)
	if m := sepLine.FindStringSubmatch(firstLine(t.rest.text)); m != nil {
		delimiter, skip = m[1], max(skip, 1)
	}
	p, err := t.previewAfter(skip, cmp.Or(o.Delimiter, delimiter), o)
	if err != nil {
		return nil, err
	}
	l := &layout{delimiter: p.delimiter}
	t.cut = l.cutRecords
	switch {
	case o.NoHeader && o.given != nil:
		for _, child := range o.given.children {
			l.names = append(l.names, child.Name)
		}
		l.unnamed = make([]bool, len(l.names))
	case len(p.rows) == 0 && len(t.rest.text) >= headBytes:
		return nil, fault.Corrupt("there is no header near the top, only blank lines")
	case len(p.rows) == 0:
		t.rest.text = ""
	case o.NoHeader:
		l.name(make([]string, len(p.rows[0].cells)))
		clear(l.unnamed)
		l.padded = !slices.ContainsFunc(p.rows, func(r row) bool { return !r.isPadded(l.delimiter) })
	default:
		header := p.rows[p.header]
		l.name(header.cells)
		l.padded = header.isPadded(l.delimiter)
		l.aligned = l.padded && strings.Contains(header.text, " "+l.delimiter)
		t.rest.advance(header.end)
		p.explain(in, o)
	}
	return l, nil
}

// previewAfter skips lines, and previews those that follow.
func (t *stream) previewAfter(skip int64, delimiter string, o *Options) (*preview, error) {
	t.cut = cutLines
	for size := headBytes; ; {
		head, err := t.peek(size)
		if err == nil && head.line <= skip && head.text != "" {
			for text := head.text; t.rest.line <= skip && text != ""; text = text[len(firstLine(text)):] {
				t.rest.advance(len(firstLine(text)))
			}
			continue
		}
		if err := cmp.Or(err, head.checkUTF8()); err != nil {
			return nil, err
		}
		p := findDelimiter(head, delimiter, o)
		if len(p.rows) > 0 || p.err == nil || head.last || size >= MaxRecordBytes {
			return p, p.err
		}
		size *= 2 // the first row may have line breaks in quotes, and be longer than the head
	}
}

// findDelimiter cuts head at the delimiter or, if that is "", at the one that
// suits the header.
func findDelimiter(head chunk, delimiter string, o *Options) *preview {
	candidates := []string{",", ";", "\t", "|"} // the first is for a table of one column
	if delimiter != "" {
		candidates = []string{delimiter}
	} else if o.DecimalMark == "," {
		candidates[0], candidates[1] = ";", ","
	}
	best, rival := newPreview(head, candidates[0], o), ""
	for _, delimiter := range candidates[1:] {
		p := newPreview(head, delimiter, o)
		if p.score > best.score {
			best, rival = p, ""
		} else if p.score == best.score && p.score > 0 && len(p.rows[p.header].cells) > 1 && len(best.rows[best.header].cells) > 1 {
			rival = delimiter
		}
	}
	if rival != "" {
		best.err = fault.Corrupt("both %q and %q may separate the cells; --delimiter says which", best.delimiter, rival)
	}
	return best
}

// explain tells the user what was skipped, and what suggests another layout.
func (p *preview) explain(in Input, o *Options) {
	header := p.rows[p.header]
	full := slices.IndexFunc(p.rows, func(r row) bool { return r.filled() == len(header.cells) })
	switch {
	case p.header > 0:
		o.notice("%s: took line %d for the header, and skipped %s above it; --skip N says how many lines to skip",
			in.Name, header.line, scalar.Quote(strings.Join(p.rows[0].cells, "")))
	case o.given == nil && o.Skip < 0 && full > 0 && namesTypedColumn(p.rows[full:]) && !isData(p.rows[full:]):
		o.notice("%s: took line %d for the header; if that is line %d, give --skip %d", in.Name, header.line, p.rows[full].line, p.rows[full].line-1)
	case o.given == nil && len(header.cells) == 1 && cmp.Or(o.Delimiter, DelimiterOfName(in.Name)) != "" && strings.ContainsAny(header.text, ",;\t"):
		o.notice("%s: the header has no %q, so there is one column; --delimiter names the input's delimiter", in.Name, p.delimiter)
	}
}

// name gives each column a name that no other has.
func (l *layout) name(header []string) {
	taken, uses := map[string]bool{}, map[string]int{}
	for _, name := range header {
		taken[name] = true
	}
	for i, given := range header {
		base := cmp.Or(given, fmt.Sprint("column_", i+1))
		name := base
		for taken[name] && (given == "" || uses[base] > 0) {
			uses[base] = max(uses[base], 1) + 1
			name = fmt.Sprint(base, "_", uses[base])
		}
		taken[name], uses[given] = true, max(uses[given], 1)
		l.names, l.unnamed = append(l.names, name), append(l.unnamed, given == "")
	}
}
