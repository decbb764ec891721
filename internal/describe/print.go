package describe

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/internal/table/bind"
	"github.com/colophon/colophon/internal/text"
)

// none stands in a cell that has nothing to show.
const none = "-"

// A listing prints values of the struct T as aligned rows.
type listing[T any] struct {
	rows    *bind.Collector
	printer text.Printer
	err     error
}

func newListing[T any](w io.Writer, width int) *listing[T] {
	s, err := bind.Schema(reflect.TypeFor[T]())
	t := &listing[T]{printer: text.NewTable(w, s, width), err: err}
	if err == nil {
		t.rows = bind.NewCollector(s, bind.Options{Lossy: true, Emit: t.printer.Print}) // names from a file need not be UTF-8
	}
	return t
}

// add returns the first error so far.
func (t *listing[T]) add(rows ...T) error {
	if t.err == nil {
		t.err = bind.Write(t.rows, rows, 0)
	}
	return t.err
}

// close prints the rows that are still held, and returns cause or else its own error.
func (t *listing[T]) close(cause error) error {
	if t.err == nil {
		t.err = cmp.Or(t.rows.Flush(), t.printer.Close())
	}
	return cmp.Or(cause, t.err)
}

// fact prints a line under a file's name, unless it has nothing to say.
func fact(w io.Writer, name, value string) {
	if value != "" {
		fmt.Fprintf(w, "  %-11s %s\n", name, text.Printable(value))
	}
}

// clip shortens s to at most n characters.
func clip(s string, n int) string {
	if runes := []rune(s[:min(len(s), 4*n+4)]); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(n, 10) + " " + noun
}

// joinDistinct joins the names of things, each once.
func joinDistinct[T any](things []T) string {
	var names []string
	for _, thing := range things {
		if name := fmt.Sprint(thing); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ","), none)
}

// bar draws a part of the most, in eighths of a cell.
func bar(part, most int64) string {
	const width = 24
	if part <= 0 || most <= 0 {
		return none
	}
	eighths := max(1, int(8*width*float64(part)/float64(most)))
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
