package columnar

import (
	"cmp"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Filter is a condition on rows. The zero value keeps every row. A filter is
// immutable, and may be used by many scans at once.
type Filter struct {
	// At most one of these is set.
	cond      *filter.Condition
	keepsNone bool
	err       error
}

// Where parses a condition in the manner of SQL:
//
//	Where("ts >= ? and city in ?", t, cities)
//	Where("fare.tip between 1 and 2.50 or not (name like 'A%' or name is null)")
//
// Each ? stands for the next argument, which is a value and never part of the
// condition's text: a number, bool, string, []byte, time.Time, time.Duration,
// *big.Int, *big.Rat or driver.Valuer, nil for null, or after "in" a slice.
// Values are compared exactly, whatever the column's type. A mistake is
// returned by the scan, or sooner by [Filter.Check], with its position.
func Where(cond string, args ...any) Filter {
	switch word := strings.TrimSpace(cond); {
	case len(args) == 0 && strings.EqualFold(word, "true"):
		return Filter{}
	case len(args) == 0 && strings.EqualFold(word, "false"):
		return Filter{keepsNone: true}
	}
	return filterOf(filter.Parse(cond, args...))
}

func filterOf(c *filter.Condition, err error) Filter { return Filter{cond: c, err: err} }

// Err returns the mistake in the filter's syntax or arguments, if there is one.
func (f Filter) Err() error { return f.err }

// Check returns the error that f would give a scan of a table with that schema: that of
// [Filter.Err], an unknown column, or a value of the wrong type. It lets a time.Duration
// be compared with any int64, since only the files say which of those are durations.
func (f Filter) Check(s column.Schema) error {
	if f.cond == nil {
		return f.err
	}
	if f.cond.HasDuration() {
		s.Fields = vec.CloneFields(s.Fields)
		for n := range colpath.Walk(s) {
			if n.Type.Kind == column.Int64 && vec.DurationOf(&n.Type) == 0 {
				n.Type.Origin = vec.Duration(1e9)
			}
		}
	}
	_, err := f.cond.Bind(s)
	return err
}

// String returns a condition that [Where] reads as the same filter, with no arguments.
// For a filter that has a mistake it returns text that Where refuses.
func (f Filter) String() string {
	switch {
	case f.err != nil:
		return "<" + f.err.Error() + ">"
	case f.keepsNone:
		return "false"
	case f.cond == nil:
		return "true"
	}
	return f.cond.String()
}

// And keeps the rows that both filters keep. The result has the first mistake of either.
func (f Filter) And(g Filter) Filter {
	switch err := cmp.Or(f.err, g.err); {
	case err != nil:
		return Filter{err: err}
	case f.keepsNone, g == Filter{}:
		return f
	case g.keepsNone, f == Filter{}:
		return g
	}
	return filterOf(f.cond.And(g.cond))
}

// Or keeps the rows that either filter keeps, which beside the zero Filter is all of them.
// The result has the first mistake of either.
func (f Filter) Or(g Filter) Filter {
	switch err := cmp.Or(f.err, g.err); {
	case err != nil:
		return Filter{err: err}
	case g.keepsNone, f == Filter{}:
		return f
	case f.keepsNone, g == Filter{}:
		return g
	}
	return filterOf(f.cond.Or(g.cond))
}

// Not keeps the rows for which f is false. As in SQL, neither keeps a row for which
// a null makes it unknown.
func (f Filter) Not() Filter {
	switch {
	case f.err != nil:
		return f
	case f.cond == nil:
		return Filter{keepsNone: !f.keepsNone}
	}
	return filterOf(f.cond.Not())
}
